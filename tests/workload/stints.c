/*
 * stints COUNT ROUNDS MICROSECONDS works COUNT times for ROUNDS of a loop, and sleeps in between.
 * Its instructions in user mode are the same on every run.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: stints COUNT ROUNDS MICROSECONDS\n", stderr);
        return 2;
    }
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        for (volatile long rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--)
            continue;
        usleep((useconds_t)strtoul(argv[3], NULL, 10));
    }
    return 0;
}
