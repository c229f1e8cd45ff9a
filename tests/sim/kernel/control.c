/* Booting a machine, and the settings that tests change. */
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "sim/kernel/kernel.h"

struct kernel sim;

void sim_panic(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("simulator: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(70);
}

static void plug(long id, bool online)
{
    struct processor *cpu = sim_cpu((int)id);

    if (!cpu)
        sim_panic("%s has no CPU %ld", sim.model->name, id);
    cpu->online = online;
    if (!online)
        sim_unplug_events(cpu);
    sim_lay_out();
}

static void set_offline(long cpu)
{
    plug(cpu, false);
}

static void set_online(long cpu)
{
    plug(cpu, true);
}

static void start_thread(long creator)
{
    sim_spawn((pid_t)creator, false);
}

static void start_process(long creator)
{
    sim_spawn((pid_t)creator, true);
}

static void end_task(long id)
{
    sim_exit((pid_t)id);
}

static void lay_out(long unused)
{
    (void)unused;
    sim_lay_out();
}

static void rewind_event(struct event *event, void *times)
{
    if (times) {
        event->enabled = event->running = 0;
    } else {
        event->next_sample -= event->count;
        event->count = 0;
    }
}

static void rewind_counts(long unused)
{
    (void)unused;
    sim_visit_events(rewind_event, NULL);
}

static void rewind_times(long value)
{
    sim_visit_events(rewind_event, &value);
}

static void rewind_proc(long unused)
{
    (void)unused;
    array_each (cpu, &sim.cpus) {
        cpu->usage = (struct usage){0};
        cpu->idle = 0;
    }
    array_each (thread, &sim.threads)
        (*thread)->usage = (struct usage){0};
}

static void announce_throttling(long unused)
{
    (void)unused;
    sim_visit_events(sim_write_throttling, NULL);
}

static const struct knob {
    const char *name;
    long *field;             /* or NULL */
    void (*act)(long value); /* or NULL */
} knobs[] = {
    {"fast", &sim.fast, NULL},
    {"stop", &sim.stopped, NULL},
    {"vary", &sim.vary, lay_out},
    {"uid", &sim.uid, NULL},
    {"perfmon", &sim.perfmon, NULL},
    {"paranoid", &sim.paranoid, NULL},
    {"seccomp", &sim.seccomp, NULL},
    {"pmu", &sim.has_pmu, NULL},
    {"watchdog", &sim.watchdog, NULL},
    {"descriptors", &sim.descriptor_limit, NULL},
    {"steal", &sim.stolen, NULL},
    {"filter", &sim.filtered, NULL},
    {"brief", &sim.brief, NULL},
    {"isolated", &sim.isolated, NULL},
    {"throttled", &sim.throttled, announce_throttling},
    {"errno", &sim.failing_errno, NULL},
    {"fail", &sim.failing_call, NULL},
    {"offline", NULL, set_offline},
    {"online", NULL, set_online},
    {"thread", NULL, start_thread},
    {"fork", NULL, start_process},
    {"exit", NULL, end_task},
    {"rewind_counts", NULL, rewind_counts},
    {"rewind_times", NULL, rewind_times},
    {"rewind_proc", NULL, rewind_proc},
};

static void apply(const struct setting *setting)
{
    if (setting->knob->field)
        *setting->knob->field = setting->value;
    if (setting->knob->act)
        setting->knob->act(setting->value);
    sim.changes++;
    sim_forget_files();
}

uint64_t sim_apply_due_settings(void)
{
    uint64_t next = OS_FOREVER;
    size_t kept = 0;

    array_each (setting, &sim.pending) {
        if (setting->time <= sim.now) {
            apply(setting);
            continue;
        }
        if (setting->time < next)
            next = setting->time;
        sim.pending.at[kept++] = *setting;
    }
    sim.pending.count = kept;
    return next;
}

/* Not strtod(), which follows the locale of the program under test. */
static uint64_t parse_seconds(const char *text, char **end)
{
    uint64_t time = strtoull(text, end, 10) * SECOND;

    if (**end == '.')
        for (uint64_t unit = SECOND / 10; *++*end >= '0' && **end <= '9'; unit /= 10)
            time += unit * (uint64_t)(**end - '0');
    return time;
}

static struct setting parse_setting(char *word)
{
    size_t length = strcspn(word, "=@");
    struct setting setting = {.value = 1};
    char *rest = word + length;

    for (size_t i = 0; i < LENGTH(knobs); i++)
        if (strlen(knobs[i].name) == length && strncmp(knobs[i].name, word, length) == 0)
            setting.knob = &knobs[i];
    if (*rest == '=')
        setting.value = strtol(rest + 1, &rest, 10);
    if (*rest == '@')
        setting.time = START + parse_seconds(rest + 1, &rest);
    if (!setting.knob || *rest)
        sim_panic("'%s' is not a setting; tests/sim/kernel/sim.h lists them", word);
    return setting;
}

void sim_set(const char *format, ...)
{
    char text[1024], *rest = text;
    va_list arguments;

    sim_boot();
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *word; (word = strsep(&rest, " "));)
        if (*word)
            *array_push(&sim.pending) = parse_setting(word);
    sim_apply_due_settings();
}

static void shut_down(void)
{
    sim_unmap_all();
    sim_close_all();
    sim_forget_files();
    array_each (cpu, &sim.cpus) {
        sim_free_segments(cpu);
        array_free(&cpu->seats);
        array_free(&cpu->groups);
    }
    array_free(&sim.cpus);
    array_free(&sim.units);
    array_free(&sim.threads);
    array_free(&sim.task_groups);
    array_free(&sim.pending);
    free(sim.socket_load);
    free(sim.l3_load);
    arena_free(&sim.arena);
}

_Noreturn static void refuse_machine(const char *name)
{
    char names[256] = "";

    for (size_t i = 0, length = 0; sim_machine_name(i); i++)
        length +=
            (size_t)snprintf(names + length, sizeof names - length, " %s", sim_machine_name(i));
    sim_panic("there is no machine '%s'; HWTOP_SIM is one of:%s", name, names);
}

void sim_reset(const char *machine)
{
    const struct model *model = sim_model(machine);

    if (!model)
        refuse_machine(machine);
    shut_down();
    sim = (struct kernel){.model = model,
                          .changes = 1,
                          .fast = strncmp(program_invocation_short_name, "hwtop", 5) != 0,
                          .uid = model->uid,
                          .paranoid = 2,
                          .has_pmu = true,
                          .watchdog = model->watchdog,
                          .descriptor_limit = 524288,
                          .failing_errno = EIO};
    sim_build_machine();
    sim_start_workload();
    sim_lay_out();
    sim_run_until(START);
    sim.self->usage = (struct usage){0};
    sim.self->born = START;
}

void sim_boot(void)
{
    if (sim.model)
        return;
    const char *machine = getenv("HWTOP_SIM"), *settings = getenv("HWTOP_SIM_SET");
    sim_reset(machine && *machine ? machine : "tigerlake");
    sim_set("%s", settings ? settings : "");
}
