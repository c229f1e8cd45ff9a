/* Why there is no number. Zero is a measurement; none of these is. */
#pragma once

/* When causes compete, the later one says more and wins. */
enum missing {
    MISSING_NONE,
    MISSING_IDLE,        /* a denominator was zero */
    MISSING_UNSUPPORTED, /* this machine, or this kind of row, has no such thing */
    MISSING_UNSCHEDULED, /* no counter was free to count it */
    MISSING_IMPLAUSIBLE, /* counted, but the result cannot be true */
    MISSING_FORBIDDEN,   /* the kernel refuses this user */
    MISSING_FEW_SAMPLES, /* too few samples fell in this code to tell */
};

/* The word that exports use: "idle", "unsupported" and so on. */
const char *missing_name(enum missing missing);
