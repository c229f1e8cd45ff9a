#include "screen/model/scrollback.h"

const struct history *scrollback_history(const struct scrollback *scrollback)
{
    return scrollback->is_frozen ? &scrollback->frozen : &scrollback->recent;
}

struct frame *scrollback_frame(const struct scrollback *scrollback, size_t before)
{
    return history_at(scrollback_history(scrollback), scrollback->age + before);
}

void scrollback_freeze(struct scrollback *scrollback)
{
    for (size_t age = scrollback->recent.count; !scrollback->is_frozen && age-- > 0;)
        history_push(&scrollback->frozen, history_at(&scrollback->recent, age));
    scrollback->is_frozen = true;
}

void scrollback_thaw(struct scrollback *scrollback)
{
    history_clear(&scrollback->frozen);
    scrollback->age = 0;
    scrollback->is_frozen = false;
}

bool scrollback_step_back(struct scrollback *scrollback)
{
    if (!scrollback_frame(scrollback, 1))
        return false;
    scrollback->age++;
    return true;
}

bool scrollback_step_ahead(struct scrollback *scrollback)
{
    const struct frame *shown = scrollback_frame(scrollback, 0);

    if (scrollback->age > 0) {
        scrollback->age--;
        return true;
    }
    for (size_t age = scrollback->recent.count; age-- > 0;) {
        struct frame *frame = history_at(&scrollback->recent, age);

        if (!shown || frame->time > shown->time) {
            history_push(&scrollback->frozen, frame);
            return true;
        }
    }
    return false;
}

void scrollback_free(struct scrollback *scrollback)
{
    scrollback_thaw(scrollback);
    history_clear(&scrollback->recent);
}
