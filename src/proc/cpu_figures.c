#include "proc/cpu_figures.h"

#include <math.h>
#include <string.h>

#include "os/kernel_file.h"
#include "os/os.h"

#define BIT(figure) (1U << FIGURE_##figure)
#define TICK_FIGURES (BIT(BUSY_TIME) | BIT(SYSTEM_TIME) | BIT(STEAL_TIME) | BIT(IOWAIT_TIME))
#define FAULT_FIGURES (BIT(FAULTS) | BIT(MINOR_FAULTS) | BIT(MAJOR_FAULTS))

/* A CPU's line of /proc/stat. The guest times that follow are part of USER and NICE. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, TICK_KINDS };

/* A CPU's line of /proc/schedstat. */
enum { SCHEDSTAT_WAIT = 7, SCHEDSTAT_FIELDS };

struct ticks {
    uint64_t of[TICK_KINDS];
};
_Static_assert((int)SCHEDSTAT_FIELDS <= TICK_KINDS, "one parser reads both files");

static const struct {
    enum figure figure;
    const char *resource;
} pressures[] = {
    {FIGURE_CPU_PRESSURE_TIME, "cpu"},
    {FIGURE_MEMORY_PRESSURE_TIME, "memory"},
    {FIGURE_IO_PRESSURE_TIME, "io"},
};

/* Ticks are too coarse to be times, so each kind gets its share of the interval. */
static struct figures figures_from_ticks(const struct ticks *now, const struct ticks *before,
                                         uint64_t interval)
{
    double passed[TICK_KINDS];
    struct figures figures = {0};

    for (int kind = 0; kind < TICK_KINDS; kind++)
        passed[kind] = (double)now->of[kind] - (double)before->of[kind];
    /* The kernel may turn waiting that it has reported into idleness, or the other way round. */
    double rest = fmax(passed[IDLE] + passed[IOWAIT], 0);
    double iowait = fmin(fmax(passed[IOWAIT], 0), rest);
    double system = passed[SYSTEM] + passed[IRQ] + passed[SOFTIRQ];
    double busy = passed[USER] + passed[NICE] + system, all = busy + rest + passed[STEAL];

    if (all <= 0 || system < 0 || busy < system || passed[STEAL] < 0)
        return figures;
    double tick = (double)interval / all;
    figures_set(&figures, FIGURE_BUSY_TIME, (uint64_t)llround(busy * tick));
    figures_set(&figures, FIGURE_SYSTEM_TIME, (uint64_t)llround(system * tick));
    figures_set(&figures, FIGURE_IOWAIT_TIME, (uint64_t)llround(iowait * tick));
    figures_set(&figures, FIGURE_STEAL_TIME, (uint64_t)llround(passed[STEAL] * tick));
    return figures;
}

/* A map of the CPUs that the text lists. */
static struct map parse_ticks(const char *stat)
{
    struct map by_cpu = {0};

    for (const char *line = stat; line && (line = strstr(line, "\ncpu")); line++) {
        char *at;
        uint64_t cpu = strtoull(line + strlen("\ncpu"), &at, 10);

        if (*at != ' ' || map_get(&by_cpu, cpu))
            continue;
        struct ticks *ticks = xcalloc(1, sizeof *ticks);
        for (int kind = 0; kind < TICK_KINDS && *at == ' '; kind++)
            ticks->of[kind] = strtoull(at, &at, 10);
        map_put(&by_cpu, cpu, ticks);
    }
    return by_cpu;
}

static void fill_cpu_row(struct row *row, const struct frame *frame, const struct cpu_figures *now,
                         const struct cpu_figures *before)
{
    uint64_t cpu = (uint64_t)row->number;
    const struct ticks *from = map_get(&before->ticks, cpu), *to = map_get(&now->ticks, cpu);
    const struct ticks *waited = map_get(&before->waits, cpu), *waits = map_get(&now->waits, cpu);
    struct figures delta = {0};

    if (from && to)
        delta = figures_from_ticks(to, from, frame->interval);
    if (waited && waits && waits->of[SCHEDSTAT_WAIT] >= waited->of[SCHEDSTAT_WAIT])
        figures_set(&delta, FIGURE_WAIT_TIME,
                    waits->of[SCHEDSTAT_WAIT] - waited->of[SCHEDSTAT_WAIT]);
    row_fill_figures(row, frame, &delta);
    if (to)
        row_miss_figures(row, frame, TICK_FIGURES);
}

void pressures_read(struct figures *figures, unsigned wanted, const char *folder,
                    const char *suffix)
{
    for (size_t i = 0; i < LENGTH(pressures); i++) {
        char text[256];

        if (!(wanted & 1U << pressures[i].figure))
            continue;
        kernel_read(text, sizeof text, "%s/%s%s", folder, pressures[i].resource, suffix);
        const char *some = strstr(text, "total=");
        if (some)
            figures_set(figures, pressures[i].figure,
                        strtoull(some + strlen("total="), NULL, 10) * NS_PER_US);
    }
}

static void read_faults(struct figures *host)
{
    char *text = kernel_read_all("/proc/vmstat");
    uint64_t all, major;

    if (text && kernel_field_number(text, "pgfault", &all) &&
        kernel_field_number(text, "pgmajfault", &major)) {
        figures_set(host, FIGURE_FAULTS, all);
        figures_set(host, FIGURE_MAJOR_FAULTS, major);
        figures_set(host, FIGURE_MINOR_FAULTS, all - major);
    }
    free(text);
}

static struct figures read_host(unsigned wanted, bool counts_host, const char *stat)
{
    struct figures host = {0};
    uint64_t switches;

    pressures_read(&host, wanted, "/proc/pressure", "");
    if (!counts_host)
        return host;
    if (stat && kernel_field_number(stat, "ctxt", &switches))
        figures_set(&host, FIGURE_SWITCHES, switches);
    if (wanted & FAULT_FIGURES)
        read_faults(&host);
    return host;
}

static struct cpu_figures read_all(unsigned wanted, bool counts_host)
{
    char *stat = kernel_read_all("/proc/stat");
    char *schedstat = wanted & BIT(WAIT_TIME) ? kernel_read_all("/proc/schedstat") : NULL;
    struct cpu_figures now = {.wanted = wanted,
                              .counts_host = counts_host,
                              .ticks = parse_ticks(stat),
                              .waits = parse_ticks(schedstat),
                              .host = read_host(wanted, counts_host, stat)};

    now.time = os_now();
    free(stat);
    free(schedstat);
    return now;
}

/* Under pressure hwtop waits for a CPU too, so its readings are not quite an interval apart. */
static void scale_pressures(struct figures *host, uint64_t measured, uint64_t interval)
{
    for (size_t i = 0; measured && i < LENGTH(pressures); i++) {
        uint64_t *time = &host->values[pressures[i].figure];

        *time = (uint64_t)llround(fmin((double)*time / (double)measured, 1) * (double)interval);
    }
}

void cpu_figures_start(struct cpu_figures *last, unsigned wanted, bool counts_host)
{
    cpu_figures_free(last);
    *last = read_all(wanted, counts_host);
}

void cpu_figures_collect(struct cpu_figures *last, struct frame *frame)
{
    struct cpu_figures now = read_all(last->wanted, last->counts_host);
    struct figures host = figures_since(&now.host, &last->host);

    scale_pressures(&host, now.time - last->time, frame->interval);
    array_each (row, &frame->rows[ROW_CPU])
        fill_cpu_row(*row, frame, &now, last);
    if (host.known)
        row_fill_figures(frame_row(frame, ROW_HOST, "host", 0), frame, &host);
    cpu_figures_free(last);
    *last = now;
}

static void free_ticks(struct map *by_cpu)
{
    struct ticks *ticks;

    for (size_t cursor = 0; (ticks = map_next(by_cpu, &cursor));)
        free(ticks);
    map_free(by_cpu);
}

void cpu_figures_free(struct cpu_figures *last)
{
    free_ticks(&last->ticks);
    free_ticks(&last->waits);
}
