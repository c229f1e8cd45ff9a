/*
 * stages WORD... does what its arguments say, in order:
 *   touch PAGES, sleep SECONDS, name NAME, user UID, write FILE, await FILE
 *   system SECONDS     spends that much CPU time, nearly all in the kernel
 *   ignore-children    has the kernel reap them
 *   repeat N           does the rest that often
 *   thread, fork, exec do the rest in a new thread, child or program, and wait for it
 *   fork-and-leave     a child does the rest up to "--", and the parent what follows that
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char *program;

static void touch(size_t pages)
{
    size_t page = (size_t)getpagesize();
    char *memory =
        mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        err(1, "mmap");
    madvise(memory, pages * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
}

static void spend_in_kernel(double seconds)
{
    static char buffer[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);

    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
        if (read(fd, buffer, sizeof buffer) < 0)
            err(1, "/dev/zero");
    close(fd);
}

static void become_user(uid_t uid)
{
    if (setuid(uid) < 0)
        err(1, "setuid");
}

static void do_stage(const char *word, const char *argument)
{
    if (strcmp(word, "touch") == 0)
        touch(strtoul(argument, NULL, 10));
    else if (strcmp(word, "sleep") == 0)
        usleep((useconds_t)(strtod(argument, NULL) * 1e6));
    else if (strcmp(word, "system") == 0)
        spend_in_kernel(strtod(argument, NULL));
    else if (strcmp(word, "name") == 0)
        prctl(PR_SET_NAME, argument);
    else if (strcmp(word, "user") == 0)
        become_user((uid_t)strtoul(argument, NULL, 10));
    else if (strcmp(word, "write") == 0)
        close(creat(argument, 0666));
    else if (strcmp(word, "await") == 0)
        while (access(argument, F_OK) != 0)
            usleep(1000);
    else
        errx(2, "unknown word '%s'", word);
}

static void *run(void *list)
{
    pthread_t thread;

    for (char **words = list; *words && strcmp(*words, "--") != 0; words++) {
        if (strcmp(*words, "ignore-children") == 0) {
            signal(SIGCHLD, SIG_IGN);
        } else if (strcmp(*words, "thread") == 0) {
            pthread_create(&thread, NULL, run, words + 1);
            pthread_join(thread, NULL);
            break;
        } else if (strcmp(*words, "exec") == 0) {
            *words = program;
            execvp(program, words);
            err(1, "%s", program);
        } else if (strncmp(*words, "fork", strlen("fork")) == 0) {
            if (fork() == 0)
                _exit(run(words + 1) != NULL);
            if (strcmp(*words, "fork") == 0) {
                wait(NULL);
                break;
            }
            while (words[1] && strcmp(*words, "--") != 0)
                words++;
        } else if (!words[1]) {
            errx(2, "'%s' needs an argument", *words);
        } else if (strcmp(*words, "repeat") == 0) {
            for (long left = strtol(words[1], NULL, 10); left > 0; left--)
                run(words + 2);
            break;
        } else {
            do_stage(words[0], words[1]);
            words++;
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    program = argv[0];
    run(argv + 1);
    return 0;
}
