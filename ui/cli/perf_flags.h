/*
 * The flags of perf stat that hwtop does not have, for options.c to explain when one is typed.
 * Those that hwtop does take are in option_table.c like any other.
 */
#pragma once

/* What to use in place of "-j" or "--append", as a clause; NULL if perf stat has no such flag. */
const char *perf_flag_advice(const char *flag);
