/* /proc: what it says of the whole machine. */
#include <inttypes.h>

#include "sim/kernel/kernel.h"

#define TICK ((double)SECOND / TICKS_PER_SECOND)

static void print_x86_cpu(FILE *out, const struct processor *cpu)
{
    const struct model *model = sim.model;

    fprintf(out,
            "vendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\nmodel name\t: %s\nstepping\t: %d\n"
            "cpu MHz\t\t: %.0f.000\nphysical id\t: %d\ncore id\t\t: %d\ncpu cores\t: %d\n"
            "flags\t\t: fpu tsc msr sse2 ht constant_tsc avx%s avx2%s\n\n",
            cpu->core->vendor->id, model->family, model->number, model->title, model->stepping,
            1000 * cpu->core->ghz, cpu->socket, cpu->core_id, model->cores + model->small_cores,
            model->hypervisor ? " hypervisor" : "",
            cpu->core->widest == SIM_512_BIT ? " avx512f" : "");
}

static void print_arm_cpu(FILE *out)
{
    fprintf(out,
            "BogoMIPS\t: 2000.00\nFeatures\t: fp asimd atomics sve sve2\n"
            "CPU implementer\t: 0x%02x\nCPU architecture: 8\nCPU variant\t: 0x0\n"
            "CPU part\t: 0x%03x\nCPU revision\t: %d\n\n",
            sim.model->family, sim.model->number, sim.model->stepping);
}

static void print_cpuinfo(FILE *out, const void *unused)
{
    (void)unused;
    array_each (cpu, &sim.cpus) {
        if (!cpu->online)
            continue;
        fprintf(out, "processor\t: %d\n", cpu->id);
        if (cpu->core->vendor->id)
            print_x86_cpu(out, cpu);
        else
            print_arm_cpu(out);
    }
}

static struct usage machine_usage(void)
{
    struct usage sum = {0};

    array_each (cpu, &sim.cpus)
        sim_usage_add(&sum, &cpu->usage);
    return sum;
}

static double machine_idle(void)
{
    double idle = 0;

    array_each (cpu, &sim.cpus)
        idle += cpu->idle;
    return idle;
}

static void print_ticks(FILE *out, const struct usage *usage, double idle)
{
    uint64_t busy = (uint64_t)(usage->run / TICK), system = (uint64_t)(usage->system / TICK);

    fprintf(out, " %" PRIu64 " 0 %" PRIu64 " %" PRIu64 " 0 0 0 0 0 0\n", busy - system, system,
            (uint64_t)((usage->run + idle) / TICK) - busy);
}

static void print_stat(FILE *out, const void *unused)
{
    struct usage all = machine_usage();

    (void)unused;
    fputs("cpu ", out);
    print_ticks(out, &all, machine_idle());
    array_each (cpu, &sim.cpus) {
        if (cpu->online) {
            fprintf(out, "cpu%d", cpu->id);
            print_ticks(out, &cpu->usage, cpu->idle);
        }
    }
    fprintf(out,
            "intr 0\nctxt %.0f\nbtime %" PRIu64
            "\nprocesses %d\nprocs_running 8\nprocs_blocked 0\n",
            all.switches, BOOT_DATE, sim.next_id);
}

static void print_schedstat(FILE *out, const void *unused)
{
    (void)unused;
    fprintf(out, "version 15\ntimestamp %" PRIu64 "\n", sim.now / (4 * MILLISECOND));
    array_each (cpu, &sim.cpus)
        if (cpu->online)
            fprintf(out, "cpu%d 0 0 0 0 0 0 %.0f %.0f %.0f\n", cpu->id, cpu->usage.run,
                    cpu->usage.wait, cpu->usage.switches);
}

static void print_vmstat(FILE *out, const void *unused)
{
    struct usage all = machine_usage();

    (void)unused;
    fprintf(out, "nr_free_pages 3145728\npgfault %.0f\npgmajfault %.0f\n",
            all.minor_faults + all.major_faults, all.major_faults);
}

static void print_uptime(FILE *out, const void *unused)
{
    (void)unused;
    fprintf(out, "%" PRIu64 ".%02" PRIu64 " %.0f.00\n", sim.now / SECOND,
            sim.now % SECOND / (10 * MILLISECOND), machine_idle() / SECOND);
}

static void print_pressure(FILE *out, const void *subject)
{
    const double *share = subject;
    unsigned parts = (unsigned)(10000 * *share), whole = parts / 100, rest = parts % 100;

    fprintf(out, "some avg10=%u.%02u avg60=%u.%02u avg300=%u.%02u total=%.0f\n", whole, rest, whole,
            rest, whole, rest, *share * (double)sim.now / 1000);
    fputs("full avg10=0.00 avg60=0.00 avg300=0.00 total=0\n", out);
}

void sim_add_pressures(const char *cpu, const char *memory, const char *io)
{
    static const double shares[] = {SIM_CPU_PRESSURE, SIM_MEMORY_PRESSURE, SIM_IO_PRESSURE};
    const char *names[] = {cpu, memory, io};

    for (size_t i = 0; sim.model->version >= LINUX(4, 20) && i < LENGTH(names); i++)
        sim_live_file(names[i], print_pressure, &shares[i]);
}

void sim_add_procfs(void)
{
    sim_folder("/proc");
    sim_live_file("cpuinfo", print_cpuinfo, NULL);
    sim_live_file("stat", print_stat, NULL);
    sim_live_file("schedstat", print_schedstat, NULL);
    sim_live_file("vmstat", print_vmstat, NULL);
    sim_live_file("uptime", print_uptime, NULL);
    sim_add_pressures("pressure/cpu", "pressure/memory", "pressure/io");
    sim_folder("/proc/sys/kernel");
    sim_file("perf_event_paranoid", "%ld", sim.paranoid);
    sim_file("perf_event_mlock_kb", "516");
    sim_file("perf_event_max_sample_rate", "100000");
    sim_file("nmi_watchdog", "%ld", sim.watchdog);
    sim_file("osrelease", "%s", sim.model->release);
}
