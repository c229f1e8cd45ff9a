/*
 * Intel's and AMD's core PMUs for QEMU's x86 emulator. See README.md.
 *
 * No instruction is counted. A CPU is always in one state: halted, in the kernel, or in one of
 * sixteen user profiles that MXCSR selects. Each event has a rate for each state, and a counter
 * is brought up to date ("settled") whenever its state or its programming is about to change.
 * What the machine looks like, and every rate, comes from the file that tables.py writes.
 *
 * One lock guards the model. QEMU's big lock is never taken while it is held.
 */
#include "qemu/osdep.h"

#include <math.h>

#include "cpu.h"
#include "exec/cpu_ldst.h"
#include "exec/exec-all.h"
#include "hw/i386/apic_internal.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "sysemu/cpus.h"
#include "tcg/helper-tcg.h"

enum { MAX_CPUS = 32, MAX_TYPES = 2, MAX_AMENDS = 32, MAX_CONSTANTS = 8 };
enum { KERNEL = 16, STATES, HALTED = STATES };

/* Counters have the numbers of their bits in the global control register. */
enum { FIXED = 32, SLOTS = FIXED + 3, COUNTERS, METRICS_ENABLE = 48, METRICS = 8 };

#define WIDTH_MASK ((1ULL << 48) - 1)
#define TSC_PER_NS 2

#define SELECT_USER (1ULL << 16)
#define SELECT_KERNEL (1ULL << 17)
#define SELECT_INTERRUPT (1ULL << 20)
#define SELECT_ANY_THREAD (1ULL << 21)
#define SELECT_ENABLE (1ULL << 22)
#define SELECT_GUEST_ONLY (1ULL << 40)
#define SELECT_HOST_ONLY (1ULL << 41)
#define SELECT_CODE 0xFFF84FFFFULL /* event, umask, edge, invert, cmask */

/* Linux's codes, also for what has no code in the hardware. */
enum { CODE_INSTRUCTIONS = 0xC0, CODE_CYCLES = 0x3C, CODE_REFERENCE = 0x300, CODE_SLOTS = 0x400 };
enum { CODE_METRIC = 0x8000 };
#define CODE_MERGE 0xF000000FFULL

/* Package and DRAM power at rest, and what each running CPU adds, in watts. */
enum { PACKAGE_WATTS = 20, DRAM_WATTS = 4, CPU_WATTS = 10, ENERGY_UNITS_PER_JOULE = 1 << 16 };

typedef struct {
    uint64_t code, extra;
    double per_ns[STATES][2]; /* alone on the core, and beside a running sibling */
} Event;

typedef struct {
    uint32_t leaf, subleaf, reg, keep, set; /* a subleaf of ~0 stands for all */
} Amend;

typedef struct {
    int general, fixed, metrics, has_global;
    double ghz;
    GHashTable *events;
    Amend amends[MAX_AMENDS];
    struct {
        uint32_t msr;
        uint64_t value;
    } constants[MAX_CONSTANTS];
    int amend_count, constant_count;
} CoreType;

typedef struct {
    uint64_t select; /* for a fixed counter, what its control bits amount to */
    uint64_t value;
    double fraction;
    const Event *event; /* NULL unless enabled */
} Counter;

typedef struct Pmu {
    CPUState *cpu;
    CoreType *type;
    struct Pmu *sibling;
    QEMUTimer *timer;
    int state;
    int64_t settled, busy_ns, next_overflow, armed;
    bool interrupt_due;
    Counter counters[COUNTERS];
    uint64_t enabled; /* the counters that have an event */
    uint64_t global_control, global_status, fixed_control;
    uint64_t offcore[2], load_latency, frontend;
    const Event *metric_events[METRICS];
    double metrics[METRICS]; /* shares of the slots counter */
} Pmu;

int pmu_model_slowdown = 1;

static QemuMutex lock;
static int amd, threads_per_core = 1, cpu_count;
static CoreType types[MAX_TYPES];
static Pmu pmus[MAX_CPUS];
static char log_path[4096];

/* ---- Events ---- */

static guint event_hash(gconstpointer key)
{
    const Event *event = key;
    return g_int64_hash(&event->code) ^ g_int64_hash(&event->extra);
}

static gboolean event_equal(gconstpointer left, gconstpointer right)
{
    const Event *a = left, *b = right;
    return a->code == b->code && a->extra == b->extra;
}

/* An event that the table lacks is logged, and added with rates of zero. */
static const Event *find_event(CoreType *type, uint64_t code, uint64_t extra)
{
    Event key = {.code = code, .extra = extra};
    Event *event = g_hash_table_lookup(type->events, &key);
    FILE *log;

    if (event)
        return event;
    event = g_memdup2(&key, sizeof key);
    g_hash_table_add(type->events, event);
    log = fopen(log_path, "a");
    if (log) {
        fprintf(log, "%d %" PRIx64 " %" PRIx64 "\n", (int)(type - types), code, extra);
        fclose(log);
    }
    return event;
}

/* The second register that completes some of Intel's events. */
static uint64_t extra_register(const Pmu *pmu, uint64_t code)
{
    if (amd)
        return 0;
    switch (code & 0xFFFF) {
    case 0x1B7:
    case 0x12A: return pmu->offcore[0];
    case 0x1BB:
    case 0x12B:
    case 0x2B7: return pmu->offcore[1];
    case 0x1C6: return pmu->frontend;
    case 0x1CD: return pmu->load_latency;
    default: return 0;
    }
}

static void program(Pmu *pmu, int index, uint64_t select)
{
    Counter *counter = &pmu->counters[index];
    uint64_t code = select & SELECT_CODE;
    bool guest_only = (select & (SELECT_GUEST_ONLY | SELECT_HOST_ONLY)) == SELECT_GUEST_ONLY;

    counter->select = select;
    counter->event = NULL;
    pmu->enabled &= ~(1ULL << index);
    if (!(select & SELECT_ENABLE) || code == CODE_MERGE || guest_only)
        return;
    /* On a general counter, the codes of the fixed ones are not events. */
    if (!amd && index < FIXED && (code & 0xFF) == 0)
        counter->event = find_event(pmu->type, code, ~0ULL);
    else
        counter->event = find_event(pmu->type, code, extra_register(pmu, code));
    pmu->enabled |= 1ULL << index;
}

static void program_fixed(Pmu *pmu, uint64_t control)
{
    static const uint64_t codes[] = {CODE_INSTRUCTIONS, CODE_CYCLES, CODE_REFERENCE, CODE_SLOTS};

    pmu->fixed_control = control;
    for (int i = 0; i < pmu->type->fixed; i++, control >>= 4)
        program(pmu, FIXED + i,
                codes[i] | (control & 1 ? SELECT_KERNEL | SELECT_ENABLE : 0) |
                    (control & 2 ? SELECT_USER | SELECT_ENABLE : 0) |
                    (control & 4 ? SELECT_ANY_THREAD : 0) | (control & 8 ? SELECT_INTERRUPT : 0));
}

/* ---- Counting ---- */

static double thread_rate(const Pmu *pmu, const Event *event, uint64_t select)
{
    if (pmu->state == HALTED || !(select & (pmu->state == KERNEL ? SELECT_KERNEL : SELECT_USER)))
        return 0;
    return event->per_ns[pmu->state][pmu->sibling && pmu->sibling->state != HALTED];
}

static double counter_rate(const Pmu *pmu, const Counter *counter)
{
    double own = thread_rate(pmu, counter->event, counter->select), other;
    uint64_t code = counter->event->code;

    if (amd || !(counter->select & SELECT_ANY_THREAD) || !pmu->sibling)
        return own;
    other = thread_rate(pmu->sibling, counter->event, counter->select);
    /* The two threads share one clock. */
    return (code & 0xFF) == CODE_CYCLES || code == CODE_REFERENCE ? MAX(own, other) : own + other;
}

static uint64_t running_counters(const Pmu *pmu)
{
    return pmu->type->has_global ? pmu->enabled & pmu->global_control : pmu->enabled;
}

static void advance_metrics(Pmu *pmu, double new_slots, int64_t ns)
{
    const Counter *slots = &pmu->counters[SLOTS];
    double old_slots = slots->value;

    if (!(pmu->global_control >> METRICS_ENABLE & 1) || new_slots == 0)
        return;
    for (int i = 0; i < pmu->type->metrics; i++) {
        double added = thread_rate(pmu, pmu->metric_events[i], slots->select) * ns;
        pmu->metrics[i] = (pmu->metrics[i] * old_slots + added) / (old_slots + new_slots);
    }
}

static void settle_thread(Pmu *pmu, int64_t now)
{
    int64_t ns = now - pmu->settled;

    if (ns <= 0)
        return;
    pmu->settled = now;
    if (pmu->state != HALTED)
        pmu->busy_ns += ns;
    for (uint64_t left = running_counters(pmu); left; left &= left - 1) {
        int index = ctz64(left);
        Counter *counter = &pmu->counters[index];
        double added = counter_rate(pmu, counter) * ns, whole;

        if (index == SLOTS)
            advance_metrics(pmu, added, ns);
        counter->fraction = modf(counter->fraction + added, &whole);
        counter->value += (uint64_t)whole;
        if (counter->value > WIDTH_MASK) {
            counter->value &= WIDTH_MASK;
            pmu->global_status |= 1ULL << index;
            pmu->interrupt_due |= (counter->select & SELECT_INTERRUPT) != 0;
        }
    }
}

/* ---- Overflow interrupts ---- */

static void predict_overflow(Pmu *pmu)
{
    double soonest = 1e15;

    for (uint64_t left = running_counters(pmu); left; left &= left - 1) {
        const Counter *counter = &pmu->counters[ctz64(left)];
        double rate = counter_rate(pmu, counter);

        if (rate > 0 && (counter->select & SELECT_INTERRUPT))
            soonest = MIN(soonest, (WIDTH_MASK + 1 - counter->value) / rate);
    }
    pmu->next_overflow = pmu->settled + (pmu->interrupt_due ? 0 : (int64_t)soonest + 1);
    /* Moving a timer is dear, and one that fires early does no harm. */
    if (pmu->timer && pmu->next_overflow < pmu->armed) {
        pmu->armed = pmu->next_overflow;
        timer_mod(pmu->timer, pmu->armed);
    }
}

/* Linux always asks for an NMI. Intel's APIC masks the entry as it fires; AMD's does not. */
static void deliver_overflow(Pmu *pmu)
{
    APICCommonState *apic = APIC_COMMON(X86_CPU(pmu->cpu)->apic_state);
    uint32_t *entry = &apic->lvt[APIC_LVT_PERFORM];
    bool locked = qemu_mutex_iothread_locked();

    if (!locked)
        qemu_mutex_lock_iothread();
    if (!(*entry & APIC_LVT_MASKED) && (*entry >> 8 & 7) == APIC_DM_NMI) {
        if (!amd)
            *entry |= APIC_LVT_MASKED;
        cpu_interrupt(pmu->cpu, CPU_INTERRUPT_NMI);
    }
    if (!locked)
        qemu_mutex_unlock_iothread();
}

/* Every access to a PMU lies between enter() and leave(). */
static void enter(Pmu *pmu)
{
    int64_t now;

    qemu_mutex_lock(&lock);
    now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    settle_thread(pmu, now);
    if (pmu->sibling)
        settle_thread(pmu->sibling, now);
}

static void leave(Pmu *pmu)
{
    bool due = pmu->interrupt_due;

    pmu->interrupt_due = false;
    predict_overflow(pmu);
    if (pmu->sibling)
        predict_overflow(pmu->sibling);
    qemu_mutex_unlock(&lock);
    if (due)
        deliver_overflow(pmu);
}

/*
 * On the CPU's own thread, so that the interrupt cannot arrive long after the guest has seen
 * the overflow and dealt with it.
 */
static void check_overflow(CPUState *cpu, run_on_cpu_data data)
{
    Pmu *pmu = data.host_ptr;

    enter(pmu);
    pmu->armed = INT64_MAX;
    leave(pmu);
}

static void on_timer(void *data)
{
    Pmu *pmu = data;
    async_run_on_cpu(pmu->cpu, check_overflow, RUN_ON_CPU_HOST_PTR(pmu));
}

/* ---- Registers ---- */

static Pmu *pmu_of(CPUX86State *env)
{
    CPUState *cpu = env_cpu(env);
    Pmu *pmu = &pmus[cpu->cpu_index];

    if (!pmu->cpu) {
        pmu->cpu = cpu;
        qatomic_set(&pmu->timer, timer_new_ns(QEMU_CLOCK_VIRTUAL, on_timer, pmu));
    }
    return pmu;
}

static uint64_t read_metrics(const Pmu *pmu)
{
    uint64_t bytes = 0;

    for (int i = 0; i < pmu->type->metrics; i++)
        bytes |= (uint64_t)MIN(lround(pmu->metrics[i] * 255), 255) << 8 * i;
    return bytes;
}

static uint32_t read_energy(const Pmu *pmu, int resting_watts, int cpu_watts)
{
    double nanojoules = (double)pmu->settled * resting_watts;

    for (const Pmu *each = pmus; each < pmus + cpu_count; each++) {
        int64_t unsettled = each->state == HALTED ? 0 : pmu->settled - each->settled;
        nanojoules += (double)(each->busy_ns + unsettled) * cpu_watts;
    }
    return (uint64_t)(nanojoules / 1e9 * ENERGY_UNITS_PER_JOULE);
}

/* Each access_ function reads *value, or writes it, and says whether it knew the register. */
static bool access_plain(uint64_t *reg, uint64_t *value, bool write)
{
    if (write)
        *reg = *value;
    else
        *value = *reg;
    return true;
}

static bool access_constant(uint64_t constant, uint64_t *value)
{
    *value = constant;
    return true;
}

static bool access_counter(Pmu *pmu, int index, uint64_t *value, bool write)
{
    *value &= WIDTH_MASK;
    return access_plain(&pmu->counters[index].value, value, write);
}

static bool access_select(Pmu *pmu, int index, uint64_t *value, bool write)
{
    if (write)
        program(pmu, index, *value);
    return access_constant(pmu->counters[index].select, value);
}

static bool access_status_clear(Pmu *pmu, uint64_t *value, bool write)
{
    if (write)
        pmu->global_status &= ~*value;
    return access_constant(0, value);
}

static bool access_intel(Pmu *pmu, uint32_t msr, uint64_t *value, bool write)
{
    uint32_t general = pmu->type->general, fixed = pmu->type->fixed;

    if (msr - 0xC1 < general) { /* IA32_PMCx takes 32 bits and extends their sign */
        *value = (int32_t)*value;
        return access_counter(pmu, msr - 0xC1, value, write);
    }
    if (msr - 0x4C1 < general) /* IA32_A_PMCx */
        return access_counter(pmu, msr - 0x4C1, value, write);
    if (msr - 0x309 < fixed) /* IA32_FIXED_CTRx */
        return access_counter(pmu, FIXED + msr - 0x309, value, write);
    if (msr - 0x186 < general) /* IA32_PERFEVTSELx */
        return access_select(pmu, msr - 0x186, value, write);

    switch (msr) {
    case 0x329: /* PERF_METRICS */
        for (int i = 0; write && i < METRICS; i++)
            pmu->metrics[i] = (*value >> 8 * i & 0xFF) / 255.0;
        return access_constant(read_metrics(pmu), value);
    case 0x38D: /* IA32_FIXED_CTR_CTRL */
        if (write)
            program_fixed(pmu, *value);
        return access_constant(pmu->fixed_control, value);
    case 0x38E: return access_constant(pmu->global_status, value);
    case 0x38F: return access_plain(&pmu->global_control, value, write);
    case 0x390: return access_status_clear(pmu, value, write);
    case 0x1A6: return access_plain(&pmu->offcore[0], value, write);
    case 0x1A7: return access_plain(&pmu->offcore[1], value, write);
    case 0x3F6: return access_plain(&pmu->load_latency, value, write);
    case 0x3F7: return access_plain(&pmu->frontend, value, write);
    case 0x611: return access_constant(read_energy(pmu, PACKAGE_WATTS, CPU_WATTS), value);
    case 0x619: return access_constant(read_energy(pmu, DRAM_WATTS, 0), value);
    case 0x639: return access_constant(read_energy(pmu, 0, CPU_WATTS), value);
    default: return false;
    }
}

static bool access_amd(Pmu *pmu, uint32_t msr, uint64_t *value, bool write)
{
    uint32_t offset = msr - 0xC0010200; /* PERF_CTLx and PERF_CTRx alternate */

    if (offset < 2 * pmu->type->general)
        return (offset & 1 ? access_counter : access_select)(pmu, offset / 2, value, write);

    switch (msr) {
    case 0xC0000300: return access_constant(pmu->global_status, value);
    case 0xC0000301: return access_plain(&pmu->global_control, value, write);
    case 0xC0000302: return access_status_clear(pmu, value, write);
    case 0xC001029B: return access_constant(read_energy(pmu, PACKAGE_WATTS, CPU_WATTS), value);
    default: return false;
    }
}

static bool access_common(Pmu *pmu, uint32_t msr, uint64_t *value)
{
    for (int i = 0; i < pmu->type->constant_count; i++)
        if (pmu->type->constants[i].msr == msr)
            return access_constant(pmu->type->constants[i].value, value);

    switch (msr) {
    case 0xE7: return access_constant(pmu->busy_ns * TSC_PER_NS, value);     /* MPERF */
    case 0xE8: return access_constant(pmu->busy_ns * pmu->type->ghz, value); /* APERF */
    default: return false;
    }
}

static bool access_msr(CPUX86State *env, uint64_t *value, bool write)
{
    Pmu *pmu = pmu_of(env);
    uint32_t msr = env->regs[R_ECX];
    bool known;

    enter(pmu);
    known =
        access_common(pmu, msr, value) || (amd ? access_amd : access_intel)(pmu, msr, value, write);
    leave(pmu);
    return known;
}

static void set_result(CPUX86State *env, uint64_t value)
{
    env->regs[R_EAX] = (uint32_t)value;
    env->regs[R_EDX] = value >> 32;
}

/* ---- Hooks ---- */

bool pmu_model_rdmsr(CPUX86State *env)
{
    uint64_t value = 0;

    if (!access_msr(env, &value, false))
        return false;
    set_result(env, value);
    return true;
}

bool pmu_model_wrmsr(CPUX86State *env)
{
    uint64_t value = (uint32_t)env->regs[R_EAX] | (uint64_t)env->regs[R_EDX] << 32;
    return access_msr(env, &value, true);
}

void pmu_model_rdpmc(CPUX86State *env)
{
    Pmu *pmu = pmu_of(env);
    uint32_t index = env->regs[R_ECX], fixed = index - (1 << 30);
    bool valid = true;

    enter(pmu);
    if (index < pmu->type->general)
        set_result(env, pmu->counters[index].value);
    else if (fixed < pmu->type->fixed)
        set_result(env, pmu->counters[FIXED + fixed].value);
    else if (index == 1 << 29 && pmu->type->metrics)
        set_result(env, read_metrics(pmu));
    else
        valid = false;
    leave(pmu);
    if (!valid)
        raise_exception(env, EXCP0D_GPF);
    /* QEMU expects this instruction to trap, so step over it by hand. */
    env->eip += 2;
    cpu_loop_exit_noexc(env_cpu(env));
}

void pmu_model_cpuid(CPUX86State *env, uint32_t *eax, uint32_t *ebx, uint32_t *ecx, uint32_t *edx)
{
    const CoreType *type = pmu_of(env)->type;
    uint32_t leaf = env->regs[R_EAX], subleaf = env->regs[R_ECX];
    uint32_t *regs[] = {eax, ebx, ecx, edx};

    for (const Amend *amend = type->amends; amend < type->amends + type->amend_count; amend++)
        if (amend->leaf == leaf && (amend->subleaf == ~0U || amend->subleaf == subleaf))
            *regs[amend->reg] = (*regs[amend->reg] & amend->keep) | amend->set;
}

/* From the top: flush-to-zero, the two rounding bits, denormals-are-zero. */
static int profile_of(const CPUX86State *env)
{
    return (env->mxcsr >> 13 & 7) << 1 | (env->mxcsr >> 6 & 1);
}

void pmu_model_update(CPUX86State *env)
{
    CPUState *cpu = env_cpu(env);
    Pmu *pmu;
    int state;

    if (cpu != current_cpu) /* a reset */
        return;
    pmu = pmu_of(env);
    state = cpu->halted ? HALTED : env->hflags & HF_CPL_MASK ? profile_of(env) : KERNEL;
    if (state == pmu->state)
        return;
    enter(pmu);
    pmu->state = state;
    leave(pmu);
}

/*
 * Under a profile, PAUSE lasts until the TSC reaches RDI or something needs the CPU. The guest
 * sees a busy loop, while the host's thread sleeps.
 */
void pmu_model_pause(CPUX86State *env)
{
    Pmu *pmu = pmu_of(env);
    CPUState *cpu = pmu->cpu;
    int64_t until, host_us;

    if (pmu->state == 0 || pmu->state >= KERNEL)
        return;
    until = MIN((int64_t)(env->regs[R_EDI] / TSC_PER_NS), qatomic_read(&pmu->next_overflow));
    host_us = (until - qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL)) / 1000 * pmu_model_slowdown;
    if (host_us >= 1000) {
        qemu_mutex_lock_iothread();
        if (!cpu->interrupt_request && cpu_work_list_empty(cpu) && !cpu->stop)
            qemu_cond_timedwait_iothread(cpu->halt_cond, MIN(host_us / 1000, 10));
        qemu_mutex_unlock_iothread();
    } else if (host_us > 60) {
        g_usleep(MIN(host_us - 50, 200));
    }
    enter(pmu);
    leave(pmu);
}

/*
 * Linux patches its own code through a temporary INT3, and does so whenever perf events open or
 * close. QEMU 7.2 can keep a translation of that INT3 after another CPU has replaced it, and the
 * kernel then panics. Drop such a translation and run the instruction again.
 */
void pmu_model_breakpoint(CPUX86State *env)
{
    CPUState *cpu = env_cpu(env);

    if (pmu_of(env)->state != KERNEL || !(env->hflags & HF_CS64_MASK) ||
        cpu_ldub_data(env, env->eip) == 0xCC)
        return;
    tb_flush(cpu);
    cpu->exception_index = EXCP_INTERRUPT;
    cpu_loop_exit(cpu);
}

uint64_t pmu_model_tsc(void)
{
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) * TSC_PER_NS;
}

/* ---- The description of the machine ---- */

/* QEMU cannot be built without assertions. */
#define SCAN(count, ...) g_assert(fscanf(file, __VA_ARGS__) == count)

static void load_event(FILE *file, CoreType *type)
{
    Event *event = g_new(Event, 1);

    SCAN(2, "%" SCNx64 " %" SCNx64, &event->code, &event->extra);
    for (int state = 0; state < STATES; state++)
        SCAN(2, "%lf %lf", &event->per_ns[state][0], &event->per_ns[state][1]);
    g_hash_table_add(type->events, event);
}

/* Lines after a "type" line describe that type of core. */
static void load_description(FILE *file)
{
    CoreType *type = NULL;
    char word[16];

    while (fscanf(file, "%15s", word) == 1) {
        if (!strcmp(word, "machine")) {
            SCAN(4, "%d %d %d %4095[^\n]", &amd, &threads_per_core, &pmu_model_slowdown, log_path);
        } else if (!strcmp(word, "type")) {
            type = type ? type + 1 : types;
            g_assert(type < types + MAX_TYPES);
            SCAN(5, "%d %d %d %d %lf", &type->general, &type->fixed, &type->metrics,
                 &type->has_global, &type->ghz);
            type->events = g_hash_table_new(event_hash, event_equal);
        } else if (!strcmp(word, "cpu")) {
            g_assert(cpu_count < MAX_CPUS);
            pmus[cpu_count++].type = type;
        } else if (!strcmp(word, "cpuid")) {
            Amend *amend = &type->amends[type->amend_count++];

            g_assert(type->amend_count <= MAX_AMENDS);
            SCAN(5, "%x %x %x %x %x", &amend->leaf, &amend->subleaf, &amend->reg, &amend->keep,
                 &amend->set);
        } else if (!strcmp(word, "msr")) {
            int i = type->constant_count++;

            g_assert(i < MAX_CONSTANTS);
            SCAN(2, "%x %" SCNx64, &type->constants[i].msr, &type->constants[i].value);
        } else {
            g_assert(!strcmp(word, "event"));
            load_event(file, type);
        }
    }
}

static void __attribute__((constructor)) load(void)
{
    const char *path = getenv("PMU_MODEL");
    FILE *file = path ? fopen(path, "r") : NULL;

    if (!file) {
        fputs("PMU_MODEL must name a file that tables.py wrote\n", stderr);
        exit(1);
    }
    load_description(file);
    fclose(file);
    qemu_mutex_init(&lock);
    for (int i = 0; i < cpu_count; i++) {
        Pmu *pmu = &pmus[i];

        pmu->state = HALTED;
        pmu->armed = pmu->next_overflow = INT64_MAX;
        pmu->sibling = threads_per_core == 2 ? &pmus[i ^ 1] : NULL;
        pmu->global_control = (1ULL << pmu->type->general) - 1;
        for (int m = 0; m < pmu->type->metrics; m++)
            pmu->metric_events[m] = find_event(pmu->type, CODE_METRIC + (m << 8), 0);
    }
}
