#include "event/figure.h"

#include <strings.h>

#include "hwtop/row_kind.h"
#include "os/kernel_file.h"

#define CPU_ROWS                                                                                   \
    (1U << ROW_CPU | 1U << ROW_CORE | 1U << ROW_L3 | 1U << ROW_NODE | 1U << ROW_SOCKET |           \
     1U << ROW_PMU | 1U << ROW_TOTAL)
#define TASK_ROWS (1U << ROW_PROCESS | 1U << ROW_THREAD)
#define WORK_ROWS (CPU_ROWS | TASK_ROWS | 1U << ROW_NAME | 1U << ROW_CGROUP)
#define PRESSURE_ROWS (1U << ROW_CGROUP | 1U << ROW_HOST | 1U << ROW_TOTAL)
#define SENSOR_ROWS (1U << ROW_PACKAGE | 1U << ROW_SOCKET | 1U << ROW_TOTAL)

static const struct {
    const char *name, *description;
    unsigned row_kinds;
} figures[FIGURE_COUNT] = {
    [FIGURE_BUSY_TIME] = {"busy-time", "Nanoseconds spent running", WORK_ROWS},
    [FIGURE_SYSTEM_TIME] = {"system-time", "Nanoseconds spent running in the kernel", WORK_ROWS},
    [FIGURE_STEAL_TIME] = {"steal-time", "Nanoseconds that the hypervisor gave to others",
                           CPU_ROWS},
    [FIGURE_IOWAIT_TIME] = {"iowait-time", "Nanoseconds idle while a task waited for I/O",
                            CPU_ROWS},
    [FIGURE_WAIT_TIME] = {"wait-time", "Nanoseconds on a run queue", WORK_ROWS},
    [FIGURE_THROTTLED_TIME] = {"throttled-time", "Nanoseconds held back by a CPU quota",
                               1U << ROW_CGROUP | 1U << ROW_TOTAL},
    [FIGURE_SWITCHES] = {NULL, NULL, WORK_ROWS},
    [FIGURE_MIGRATIONS] = {NULL, NULL, WORK_ROWS},
    [FIGURE_FAULTS] = {NULL, NULL, WORK_ROWS},
    [FIGURE_MINOR_FAULTS] = {NULL, NULL, WORK_ROWS},
    [FIGURE_MAJOR_FAULTS] = {NULL, NULL, WORK_ROWS},
    [FIGURE_CPU_PRESSURE_TIME] = {"cpu-pressure-time",
                                  "Nanoseconds in which some task lacked a CPU", PRESSURE_ROWS},
    [FIGURE_MEMORY_PRESSURE_TIME] = {"memory-pressure-time",
                                     "Nanoseconds in which some task lacked memory", PRESSURE_ROWS},
    [FIGURE_IO_PRESSURE_TIME] = {"io-pressure-time",
                                 "Nanoseconds in which some task waited for I/O", PRESSURE_ROWS},
    [FIGURE_CELSIUS_TIME] = {"celsius-time",
                             "Package temperature times the nanoseconds that it held", SENSOR_ROWS},
    [FIGURE_SENSOR_TIME] = {"sensor-time", "The nanoseconds behind celsius-time", SENSOR_ROWS},
    [FIGURE_RESIDENT_BYTES] = {"resident-bytes", "The resident memory of a task's process",
                               TASK_ROWS | 1U << ROW_NAME},
    [FIGURE_LAST_CPU] = {"last-cpu", "The CPU that a task last ran on", TASK_ROWS},
    [FIGURE_STATE] = {"task-state", "A task's state: 0 to 8 for " TASK_STATES, TASK_ROWS},
    [FIGURE_DURATION] = {"duration_time", "Nanoseconds that passed while counting",
                         1U << ROW_TOTAL},
    [FIGURE_COMMAND_USER_TIME] = {"user_time", "Nanoseconds that the command ran in user mode",
                                  1U << ROW_TOTAL},
    [FIGURE_COMMAND_SYSTEM_TIME] = {"system_time", "Nanoseconds that the command ran in the kernel",
                                    1U << ROW_TOTAL},
    [FIGURE_PEAK_MEMORY] = {"peak-memory", "Resident bytes of the command's largest process",
                            1U << ROW_TOTAL},
};

enum figure figure_named(const char *name)
{
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (figures[figure].name && strcasecmp(figures[figure].name, name) == 0)
            return figure;
    return FIGURE_NONE;
}

const char *figure_name(enum figure figure)
{
    return figures[figure].name;
}

const char *figure_description(enum figure figure)
{
    return figures[figure].description;
}

unsigned figure_row_kinds(enum figure figure)
{
    return figures[figure].row_kinds;
}

bool figure_is_event(enum figure figure)
{
    return figure != FIGURE_NONE && !figures[figure].name;
}

bool figure_is_level(enum figure figure)
{
    return figure >= FIGURE_RESIDENT_BYTES && figure <= FIGURE_STATE;
}

bool figure_is_sensed(enum figure figure)
{
    return figures[figure].row_kinds == SENSOR_ROWS;
}

bool figure_exists(enum figure figure, const struct machine *machine)
{
    char text[256];

    if (figures[figure].row_kinds == PRESSURE_ROWS)
        return kernel_read(text, sizeof text, "/proc/pressure/cpu") > 0;
    return !figure_is_sensed(figure) || machine->sensors.count > 0;
}
