/*
 * Parses one line of perf stat's output for block.c, in the layout for people, that of -x or that
 * of -j. Counts stay text here, as only the whole file tells how it writes numbers.
 */
#pragma once

#include "hwtop/frame.h"
#include "perfstat/digits.h"

#define LINE_MAX_LENGTH 4096 /* a longer line is taken for another program's */
#define SEPARATOR_MAX_LENGTH 16
#define MARGIN_MAX_LENGTH 80

/* One count. Strings but bad_share are never NULL. */
struct capture_reading {
    long line;
    bool timed; /* by -I */
    uint64_t time;
    enum row_kind kind; /* of the label; ROW_TOTAL for none */
    const char *label;  /* "CPU3", "S0-D0-C1", "N0", "bash-4121" */
    int cpus;           /* summed under the label; 0 if it does not say */
    const char *cgroup;
    const char *event, *unit;
    const char *pmu;      /* where it is printed apart from the event */
    enum missing missing; /* or else: */
    const char *value;
    enum notation notation;
    double share;          /* of the time that it was counted */
    const char *bad_share; /* what stands in the place of the share, if it is none; else NULL */
    double runtime;        /* that time itself, in nanoseconds; 0 if it is not printed */
    double utilized;       /* a clock's "CPUs utilized"; 0 if it is not printed */
    bool is_aligned;       /* its event stands in a column, as perf prints it */
    bool has_comment;      /* perf's, or a percentage, follows it */
    uint64_t margin;       /* see margin_hash */
    bool after_gap;        /* a blank line or other text came before it; block.c sets it */
    size_t counter;        /* in the plan; counters_add_block sets it */
};

enum line_type {
    LINE_OTHER,
    LINE_READING,
    LINE_LIKELY_READING,   /* like a reading, but so may any program's output be */
    LINE_POSSIBLE_READING, /* the same, and only believable under a header */
    LINE_GARBLED, /* a reading after other output, which may have lent digits to its count */
    LINE_COMMENT, /* perf's comment on the last reading runs on, and may end with its share */
    LINE_STARTED, /* "# started on", at the top of an output file */
    LINE_HEADER,  /* "Performance counter stats for" */
    LINE_ELAPSED, /* "seconds time elapsed" */
};

struct capture_line {
    enum line_type type;
    struct capture_reading reading; /* its strings point into scratch */
    const char *subject;            /* a header's: "'make' (5 runs):" */
    uint64_t time;                  /* when it started, since 1970, or what elapsed */
    bool has_top_down;              /* it gives shares that perf derived */
    bool has_wide_digits;           /* full-width ones, which clean has as ASCII */
    char clean[LINE_MAX_LENGTH], scratch[LINE_MAX_LENGTH];

    /* What the lines so far have shown. */
    struct digits digits;
    char separator[SEPARATOR_MAX_LENGTH + 1];
    char margin[MARGIN_MAX_LENGTH + 1]; /* what stood before the last header: "> ", a log's time */
    bool comment_may_follow;            /* the last count had no "#" in its margin */
};

/* Start with a zeroed line, and use the same one for a whole file. */
void capture_line_parse(struct capture_line *line, const char *text);

bool line_has_reading(const struct capture_line *line);

/* Equal for readings of the same event and row. */
uint64_t reading_hash(const struct capture_reading *reading);

/* The layouts. Each reads line->clean, and fills in the reading unless it yields LINE_OTHER. */

enum line_type capture_parse_text(struct capture_line *line);
enum line_type capture_parse_csv(struct capture_line *line);
enum line_type capture_parse_json(struct capture_line *line);

/* What they share */

/* Empties the reading, and returns a fresh copy of the line to cut up. */
char *capture_line_restart(struct capture_line *line);

/* The kind of row that a label stands for; ROW_TOTAL if it is no label. */
enum row_kind capture_label_kind(const char *label);

/* The number of a CPU, socket, node or thread; -1 if the label is more than a number. */
int capture_label_number(const struct capture_reading *reading);

/* Whether the whole text is seconds, with a point or a comma or without. */
bool capture_parse_seconds(const char *text, uint64_t *time);

/* The length of the time of -I that the text starts with; 0 for none. */
size_t capture_scan_timestamp(const char *text);

/* The length of the percentage that the text starts with, without its sign; 0 for none. */
size_t capture_scan_share(const char *text, double *share);

/* Whether its event is printed with a PMU, as each core type's is on a hybrid CPU. */
bool capture_names_core_pmu(const struct capture_reading *reading);

/* Sets the share, or else bad_share, from a whole field. Returns whether it is a share. */
bool capture_take_share(struct capture_reading *reading, const char *field);

/* Why a value such as "<not counted>" is missing; MISSING_NONE for any other text. */
enum missing capture_value_missing(const char *value);

/* Whether the value is missing, or has nothing but digits and their marks. */
bool capture_has_number(const struct capture_reading *reading);

/* Whether the text could name an event, and whether it surely does. */
bool capture_is_event(const char *text);
bool capture_is_generic_event(const char *text);

/* Whether it is an event of Intel's memory controllers, which perf prints without their PMU. */
bool capture_is_imc_event(const char *text);

/* Sets the event from a field such as "cycles" or "cycles [cpu_atom]". False if it is none. */
bool capture_take_event(struct capture_reading *reading, char *field);

/* Whether a line that is no reading has all of one but the number. These clear line->reading. */
bool capture_text_lacks_number(struct capture_line *line);
bool capture_csv_lacks_number(struct capture_line *line);
