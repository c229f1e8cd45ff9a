/*
 * meter - runs a command on a 120x40 terminal of its own, and prints what it cost.
 *
 * usage: meter [-w MS] [-d MS] [-t MS] [-u TEXT] [-k KEYS] [-x] -- COMMAND...
 *   -w  warm up for this long
 *   -d  then measure for this long
 *   -t  or until this long after its start
 *   -u  first wait until it has drawn this text
 *   -k  while measuring, type these keys in turn and time the redraws
 *   -x  wait for it to exit by itself
 *
 * The result is one line of shell assignments. Times are in milliseconds and sizes in KiB.
 */
#include <math.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEY_GAP_MS 130
#define GIVE_UP_MS 600000

static pid_t child;
static int terminal;
static long bytes;

static double read_clock(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static double cpu_time(void)
{
    clockid_t clock;

    return clock_getcpuclockid(child, &clock) == 0 ? read_clock(clock) : NAN;
}

static long resident(void)
{
    char path[64], line[256];
    long size = -1;

    snprintf(path, sizeof path, "/proc/%d/status", (int)child);
    FILE *status = fopen(path, "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", strlen("VmRSS:")) == 0)
            size = strtol(line + strlen("VmRSS:"), NULL, 10);
    if (status)
        fclose(status);
    return size;
}

/* Reads output until the deadline, its end, or the text; "" is any output. */
static bool drain(double deadline, const char *text)
{
    static char output[1 << 16];

    while (now() < deadline) {
        if (poll(&(struct pollfd){terminal, POLLIN, 0}, 1, (int)(deadline - now()) + 1) <= 0)
            continue;
        ssize_t length = read(terminal, output, sizeof output);
        if (length <= 0)
            return false;
        bytes += length;
        if (text && memmem(output, (size_t)length, text, strlen(text)))
            return true;
    }
    return false;
}

/* The longest wait from a key to the output that answers it. */
static double slowest_key(const char *keys, double deadline)
{
    double slowest = 0;

    for (size_t i = 0; now() < deadline; i++) {
        double typed = now();

        if (write(terminal, &keys[i % strlen(keys)], 1) != 1 || !drain(typed + 1000, ""))
            return NAN;
        slowest = now() - typed > slowest ? now() - typed : slowest;
        drain(typed + KEY_GAP_MS, NULL);
    }
    return slowest;
}

int main(int argc, char **argv)
{
    double warm_up = 0, duration = 0, until = 0, first = NAN, key = NAN;
    const char *text = NULL, *keys = NULL;
    bool exits = false;
    struct rusage usage;

    for (int option; (option = getopt(argc, argv, "w:d:t:u:k:x")) != -1;) {
        switch (option) {
        case 'w': warm_up = strtod(optarg, NULL); break;
        case 'd': duration = strtod(optarg, NULL); break;
        case 't': until = strtod(optarg, NULL); break;
        case 'u': text = optarg; break;
        case 'k': keys = optarg; break;
        case 'x': exits = true; break;
        default: return 2;
        }
    }
    double started = now();
    child = forkpty(&terminal, NULL, NULL, &(struct winsize){.ws_row = 40, .ws_col = 120});
    if (child == 0) {
        setenv("TERM", "xterm-256color", 1);
        execvp(argv[optind], argv + optind);
        _exit(127);
    }
    if (child < 0)
        return 1;
    if (text && drain(started + GIVE_UP_MS, text))
        first = now() - started;
    drain(now() + warm_up, NULL);

    double cpu = cpu_time(),
           deadline = until > 0 ? started + until : now() + (exits ? GIVE_UP_MS : duration);
    long resident_before = resident();
    bytes = 0;
    if (keys)
        key = slowest_key(keys, deadline);
    drain(deadline, NULL);
    printf("cpu=%.3f bytes=%ld first=%.1f key=%.1f wall=%.1f rss_before=%ld rss=%ld ",
           cpu_time() - cpu, bytes, first, key, now() - started, resident_before, resident());

    int status;
    if (!exits)
        kill(child, SIGKILL);
    wait4(child, &status, 0, &usage);
    timeradd(&usage.ru_utime, &usage.ru_stime, &usage.ru_utime);
    printf("peak=%ld total=%.1f\n", usage.ru_maxrss,
           (double)usage.ru_utime.tv_sec * 1e3 + (double)usage.ru_utime.tv_usec / 1e3);
    /* A command that died early measured nothing. */
    return exits ? status != 0 : !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL;
}
