/*
 * One run of hwtop, as the dashboard and the batch loop both see it. A front end takes its frames
 * from session_next and its presets from session_select, and may call the source for all else.
 */
#pragma once

#include "cli/options.h"
#include "hwtop/baseline.h"
#include "hwtop/drill.h"
#include "hwtop/source.h"
#include "session/control.h"
#include "session/held_output.h"

#define SESSION_MAX_WATCHED 7

enum session_event {
    SESSION_FRAME = SOURCE_FRAME,
    SESSION_WOKEN = SOURCE_WOKEN, /* one of the caller's descriptors may be ready */
    SESSION_ENDED = SOURCE_ENDED, /* the target is gone or the file is over */
    SESSION_QUIT,                 /* by a signal, -n or session_quit; the last frame was given */
};

struct session {
    const struct options *options;
    struct catalog *catalog;
    struct machine *machine; /* NULL in a replay */
    struct source *source;
    struct baseline *baseline;  /* --baseline, or NULL */
    struct selection selection; /* the one in force; all NULL for the default */

    struct error bad_setting; /* why the saved preset is not in force; or "" */

    /* The run so far, if a summary or a limit needs it. With runs, it ends as their mean. */
    struct frame *summary;
    frame_list runs;    /* of -r, or of a recording of it */
    int signal;         /* the latest that asked hwtop to stop, or 0 */
    int command_status; /* once finished; 127 or 126 when the command could not start */

    struct drill *drill; /* NULL until the drill preset is first selected */
    bool is_drilling;    /* it is in force, and live */
    int trial_runs_left; /* at most; see session_drill_on_trial */

    /* The rest is the session's own. */
    const struct preset *drill_base;
    struct followed {
        enum row_kind kind;
        char *id; /* NULL for the whole */
        uint64_t birth;
    } followed; /* the row that the drill goes by */
    struct target target;
    struct arena arena; /* owns the selection */
    struct recorder *recorder;
    struct held_output held;
    struct control control;
    struct live_request request;
    uint64_t runs_time;           /* of all runs so far */
    struct error baseline_damage; /* or "" */
    long frames;
    uint64_t latest; /* the time of the newest frame so far */
    bool revisiting; /* since a seek, no frame has been newer than that */
    bool ended, quitting, done;
};

/*
 * Attaches, or opens the replay; a command starts here. From now on a signal is passed on to the
 * command, or else makes session_next quit. The options outlive the session, which needs
 * session_close either way.
 */
int session_open(struct session *session, const struct options *options, struct error *error);

/* For --explain: opens it only as far as to know the plan, which the caller then owns. */
int session_preview(struct session *session, const struct options *options, struct plan **plan,
                    struct error *error);

/*
 * Like source_next, and returns an enum session_event or -errno. Each frame is also recorded and
 * summed. ENDED is said once: later calls wait for a descriptor or a quit, or go on after a seek.
 */
int session_next(struct session *session, struct pollfd *watched, size_t watched_count,
                 struct frame **frame, struct error *error);

/*
 * With -r, session_open starts nothing. This runs one command to its end, and leaves its summary
 * and status in the session. pass picks the groups that it counts; see source_rerun.
 */
int session_run_command(struct session *session, char *const *argv, size_t pass,
                        struct error *error);

/* Records a run, and keeps it for the mean. */
int session_add_run(struct session *session, struct frame *run, struct error *error);

/* Seeks in a replay; use it in place of source_seek. */
int session_seek(struct session *session, uint64_t time, struct error *error);

struct selection selection_copy(const struct selection *selection, struct arena *arena);

/* Switches to a selection, which it copies. On failure the old one stays. */
int session_select(struct session *session, const struct selection *selection, struct error *error);

/* The drill goes by this row from now on; NULL stands for the whole. */
void session_follow(struct session *session, const struct row *row);

/*
 * The runs of -r must all count the same nodes, so the drill finds its path beforehand, in trial
 * runs that are not reported. This takes one step on such a run, and closes the source.
 */
void session_drill_on_trial(struct session *session, struct frame *run);

/* As drill_pin, and switches the counters. Only while it is drilling. */
int session_pin(struct session *session, int core_type, const char *node, struct error *error);

/* Ends the current interval. Keep calling session_next until it says QUIT, which is soon. */
void session_quit(struct session *session);

/*
 * Once the front end is done and the screen is closed: prints what the command wrote meanwhile,
 * waits for it, and completes the recording.
 */
int session_finish(struct session *session, struct error *error);

void session_close(struct session *session);
