#include "session/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define PATIENCE 2   /* seconds; timeout(1) sends every signal twice in a row */
#define BY_KEYS 0x80 /* joins the number of a signal in the byte that tells of it */

static int pipe_ends[2] = {-1, -1};
static bool is_impatient;

static void on_signal(int number, siginfo_t *info, void *context)
{
    static time_t first; /* only this handler, which blocks the others, touches it */
    unsigned char news = (unsigned char)number;
    int saved_errno = errno;

    (void)context;
    first = first ? first : time(NULL);
    if (is_impatient && time(NULL) - first >= PATIENCE) {
        signal(number, SIG_DFL);
        raise(number);
    }
    if (number == SIGINT && info->si_code == SI_KERNEL)
        news |= BY_KEYS;
    if (write(pipe_ends[1], &news, 1) < 0)
        errno = saved_errno; /* a full pipe has news enough */
}

int signals_catch(bool impatient, struct error *error)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction hangup;

    if (pipe_ends[0] < 0 && pipe2(pipe_ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return failure(error, EIO, "cannot make a pipe: %s", strerror(errno));
    is_impatient = impatient;
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as by nohup */
        sigaction(SIGHUP, &action, NULL);
    return 0;
}

int signals_descriptor(void)
{
    return pipe_ends[0];
}

struct caught signals_take(void)
{
    unsigned char news;

    if (read(pipe_ends[0], &news, 1) != 1)
        return (struct caught){0};
    return (struct caught){news & ~BY_KEYS, news & BY_KEYS};
}
