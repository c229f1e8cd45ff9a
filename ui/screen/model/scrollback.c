#include "screen/model/scrollback.h"

const struct history *playhead_history(const struct playhead *playhead)
{
    return playhead->is_frozen ? &playhead->frozen : &playhead->recent;
}

struct frame *playhead_frame(const struct playhead *playhead, size_t before)
{
    return history_at(playhead_history(playhead), playhead->age + before);
}

void playhead_freeze(struct playhead *playhead)
{
    for (size_t age = playhead->recent.count; !playhead->is_frozen && age-- > 0;)
        history_push(&playhead->frozen, history_at(&playhead->recent, age));
    playhead->is_frozen = true;
}

void playhead_thaw(struct playhead *playhead)
{
    history_clear(&playhead->frozen);
    playhead->age = 0;
    playhead->is_frozen = false;
}

bool playhead_step_back(struct playhead *playhead)
{
    if (!playhead_frame(playhead, 1))
        return false;
    playhead->age++;
    return true;
}

bool playhead_step_ahead(struct playhead *playhead)
{
    const struct frame *shown = playhead_frame(playhead, 0);

    if (playhead->age > 0) {
        playhead->age--;
        return true;
    }
    for (size_t age = playhead->recent.count; age-- > 0;) {
        struct frame *frame = history_at(&playhead->recent, age);

        if (!shown || frame->time > shown->time) {
            history_push(&playhead->frozen, frame);
            return true;
        }
    }
    return false;
}

void playhead_free(struct playhead *playhead)
{
    playhead_thaw(playhead);
    history_clear(&playhead->recent);
}
