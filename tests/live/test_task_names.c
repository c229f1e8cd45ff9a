/* What src/os says of real tasks. The same answers are due from libproc2 and from libprocps. */
#include <pthread.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hwtop/memory.h"
#include "os/os.h"
#include "support/testing.h"

#define NO_SUCH_TASK 4194305 /* above the largest pid_max */

struct found {
    size_t count;
    struct os_task last;
    char name[64], user[64], command[256];
};

static void keep(void *context, const struct os_task *task)
{
    struct found *found = context;

    found->count++;
    found->last = *task;
    snprintf(found->name, sizeof found->name, "%s", task->name);
    snprintf(found->user, sizeof found->user, "%s", task->user);
    snprintf(found->command, sizeof found->command, "%s", task->command);
}

static struct found describe(const pid_t *ids, size_t count)
{
    struct found found = {0};

    assert_int_equal(os_describe_tasks(ids, count, keep, &found), 0);
    return found;
}

TEST(a_process_has_its_name_owner_and_command_line)
{
    int started[2];

    assert_int_equal(pipe(started), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(started[1], STDOUT_FILENO);
        execlp("sh", "sh", "-c", "echo; kill -STOP $$", "two words", NULL);
        _exit(1);
    }
    assert_int_equal(read(started[0], &(char){0}, 1), 1);
    struct found found = describe(&child, 1);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);

    assert_int_equal(found.count, 1);
    assert_int_equal(found.last.tid, child);
    assert_int_equal(found.last.pid, child);
    assert_int_equal(found.last.uid, geteuid());
    assert_string_equal(found.name, "sh");
    assert_string_equal(found.command, "sh -c echo; kill -STOP $$ two words");
    if (getpwuid(geteuid()))
        assert_string_equal(found.user, getpwuid(geteuid())->pw_name);
}

static pthread_barrier_t meeting;

/* The main thread does the look-up, as libproc2 leaks buffers in each thread that calls it. */
static void *wait_to_be_described(void *tid)
{
    prctl(PR_SET_NAME, "pool (1) x");
    *(pid_t *)tid = (pid_t)syscall(SYS_gettid);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return NULL;
}

TEST(a_thread_has_its_own_name_and_its_process)
{
    struct found found = {0};
    pthread_t thread;
    pid_t tid = 0;

    pthread_barrier_init(&meeting, NULL, 2);
    assert_int_equal(pthread_create(&thread, NULL, wait_to_be_described, &tid), 0);
    pthread_barrier_wait(&meeting);
    os_describe_tasks(&tid, 1, keep, &found);
    pthread_barrier_wait(&meeting);
    pthread_join(thread, NULL);
    assert_string_equal(found.name, "pool (1) x");
    assert_int_equal(found.last.pid, getpid());
    assert_int_not_equal(found.last.tid, getpid());
}

TEST(a_zombie_has_no_command_line)
{
    pid_t child = fork();

    if (child == 0)
        _exit(prctl(PR_SET_NAME, "late"));
    assert_int_equal(waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT), 0);
    struct found found = describe(&child, 1);
    waitpid(child, NULL, 0);

    assert_string_equal(found.name, "late");
    assert_string_equal(found.command, "");
}

TEST(a_long_list_is_read_past_tasks_that_are_gone)
{
    pid_t ids[900];

    for (size_t i = 0; i < LENGTH(ids); i++)
        ids[i] = i % 3 == 0 ? 0 : i % 3 == 1 ? NO_SUCH_TASK : getpid();
    assert_int_equal(describe(ids, LENGTH(ids)).count, 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_has_its_name_owner_and_command_line),
        cmocka_unit_test(a_thread_has_its_own_name_and_its_process),
        cmocka_unit_test(a_zombie_has_no_command_line),
        cmocka_unit_test(a_long_list_is_read_past_tasks_that_are_gone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
