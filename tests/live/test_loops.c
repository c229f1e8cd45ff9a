/* The loops of --verify on this CPU, counted one instruction at a time with ptrace. */
#include "support/testing.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/loops.h"

/* The steps from a stop before the loop to one after it, or -1 where tracing is refused. */
static double count_steps(enum os_loop loop, struct os_chain *chain, uint64_t iterations)
{
    double steps = 0;
    int status;
    pid_t child = fork();

    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0) {
            os_loop_run(loop, chain, iterations);
            raise(SIGUSR1);
        }
        _exit(0);
    }
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status) &&
           WSTOPSIG(status) != SIGUSR1 && ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0)
        steps++;
    if (!WIFSTOPPED(status))
        return -1;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return steps;
}

TEST(each_turn_has_the_instructions_that_verify_expects)
{
    static const struct {
        uint64_t iterations;
        double instructions, tolerance;
    } cases[LOOP_COUNT] = {[LOOP_ADD] = {10, 8, 0},
                           [LOOP_GUESS] = {500, 5.5, 0.06},
                           [LOOP_CHASE] = {10, 3, 0},
                           [LOOP_MULTIPLY] = {10, 4, 0},
                           [LOOP_JUMP] = {1, 2050, 0}};
    struct os_chain *chain = os_chain_new();

    if (!chain || count_steps(LOOP_ADD, chain, 1) < 0) {
        os_chain_free(chain);
        skip();
    }
    os_chain_flush(chain);
    for (enum os_loop loop = 0; loop < LOOP_COUNT; loop++)
        assert_near(
            (count_steps(loop, chain, 1 + cases[loop].iterations) - count_steps(loop, chain, 1)) /
                (double)cases[loop].iterations,
            cases[loop].instructions, cases[loop].tolerance);
    os_chain_free(chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_turn_has_the_instructions_that_verify_expects),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
