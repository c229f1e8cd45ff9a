#include "support/stage.h"

#include <locale.h>
#include <signal.h>
#include <string.h>

#include "screen/model/playback.h"
#include "screen/page.h"
#include "sim/kernel/sim.h"

#define MOST_ARGUMENTS 32

static int require(int status, const struct error *error)
{
    if (status < 0) {
        fprintf(stderr, "%s\n", error->message);
        abort();
    }
    return status;
}

static void parse_options(struct stage *stage, const char *options)
{
    char **argv = arena_alloc(&stage->arena, MOST_ARGUMENTS, sizeof *argv);
    char *rest = arena_strdup(&stage->arena, options);
    struct error error;
    int argc = 1;

    argv[0] = arena_strdup(&stage->arena, "hwtop");
    while ((argv[argc] = strtok_r(rest, " ", &rest)))
        argc++;
    require(options_parse(&stage->options, argc, argv, true, &error), &error);
}

struct stage *stage_open(const char *machine, const char *sim_settings, const char *options)
{
    struct stage *stage = xcalloc(1, sizeof *stage);
    struct screen_settings settings;
    struct error error;

    setlocale(LC_CTYPE, "C.UTF-8");
    sim_reset(machine);
    sim_set("%s", sim_settings);
    parse_options(stage, options);
    require(screen_settings_load(&settings, stage->options.theme, stage->options.ascii, &error),
            &error);
    require(session_open(&stage->session, &stage->options, &error), &error);
    signal(SIGINT, SIG_DFL); /* the session took them, and would only quit */
    signal(SIGTERM, SIG_DFL);
    dashboard_open(&stage->dashboard, &stage->session, &settings);
    stage->grid.ascii = settings.ascii;
    stage_resize(stage, 120, 40);
    return stage;
}

void stage_close(struct stage *stage)
{
    dashboard_close(&stage->dashboard);
    session_close(&stage->session);
    options_free(&stage->options);
    grid_free(&stage->grid);
    arena_free(&stage->arena);
    free(stage);
}

void stage_resize(struct stage *stage, int width, int height)
{
    dashboard_draw(&stage->dashboard, grid_reset(&stage->grid, width, height));
}

static void draw(struct stage *stage)
{
    stage_resize(stage, stage->grid.width, stage->grid.height);
}

void stage_run(struct stage *stage, int frames)
{
    struct dashboard *dashboard = &stage->dashboard;

    while ((frames > 0 || dashboard->playback.seeking) && !dashboard->playback.ended) {
        struct frame *frame = NULL;
        struct error error;
        int event = require(session_next(&stage->session, NULL, 0, &frame, &error), &error);

        if (event == SESSION_FRAME)
            dashboard_take_frame(dashboard, frame);
        else if (event != SESSION_WOKEN)
            playback_end(dashboard);
        frames -= event == SESSION_FRAME;
        frame_unref(frame);
        draw(stage);
    }
    draw(stage);
}

void stage_input(struct stage *stage, struct input input)
{
    dashboard_take_input(&stage->dashboard, input);
    stage_run(stage, 0);
}

void stage_press(struct stage *stage, int key)
{
    stage_input(stage, (struct input){.key = key});
}

void stage_type(struct stage *stage, const char *keys)
{
    for (; *keys; keys++)
        stage_press(stage, *keys);
}

static char *write_line(char *text, const struct grid *grid, int y)
{
    char *end = text;

    for (int x = 0; x < grid->width; x++) {
        const struct cell *cell = grid_cell(grid, x, y);

        if (cell->glyph)
            text += wcrtomb(text, cell->glyph, NULL);
        if (cell->mark)
            text += wcrtomb(text, cell->mark, NULL);
        end = cell->glyph == ' ' ? end : text;
    }
    *end = '\0';
    return end;
}

static char *room_for(struct stage *stage, int lines)
{
    return arena_alloc(&stage->arena, (size_t)lines * 8, (size_t)stage->grid.width + 1);
}

const char *stage_line(struct stage *stage, int y)
{
    char *text = room_for(stage, 1);

    write_line(text, &stage->grid, y);
    return text;
}

const char *stage_text(struct stage *stage)
{
    char *text = room_for(stage, stage->grid.height), *end = text;

    for (int y = 0; y < stage->grid.height; y++)
        end = stpcpy(write_line(end, &stage->grid, y), "\n");
    return text;
}

struct input stage_find(struct stage *stage, const char *text)
{
    char *line = room_for(stage, 1);

    for (int y = 0; y < stage->grid.height; y++) {
        write_line(line, &stage->grid, y);
        char *found = strstr(line, text);

        if (found) {
            *found = '\0';
            return (struct input){PRESS_CLICK, text_columns(line), y};
        }
    }
    return (struct input){0};
}
