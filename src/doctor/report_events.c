/* The part of --doctor's report that tries each generic event, and says whether it counts. */
#include "doctor/report.h"

#include <errno.h>
#include <string.h>

#include "event/lookup.h"
#include "machine/pmu.h"
#include "probe/probe.h"

struct outcome {
    const char *status;
    int refusal; /* the kernel's errno, or 0 */
    const char *note;
};

#define NAMED(code) [code] = #code

/* The errors of perf_event_open. strerrorname_np would do, but it needs glibc 2.32. */
static const char *errno_name(int code)
{
    static const char *const names[] = {
        NAMED(E2BIG),  NAMED(EACCES),  NAMED(EAGAIN), NAMED(EBADF),      NAMED(EBUSY),
        NAMED(EFAULT), NAMED(EINTR),   NAMED(EINVAL), NAMED(EIO),        NAMED(EMFILE),
        NAMED(ENFILE), NAMED(ENODATA), NAMED(ENODEV), NAMED(ENOENT),     NAMED(ENOMEM),
        NAMED(ENOSPC), NAMED(ENOSYS),  NAMED(ENXIO),  NAMED(EOPNOTSUPP), NAMED(EOVERFLOW),
        NAMED(EPERM),  NAMED(ESRCH)};

    return (size_t)code < LENGTH(names) && names[code] ? names[code] : strerror(code);
}

static const char *kind_of(const struct generic_event *generic)
{
    return generic->type == PERF_TYPE_HARDWARE   ? "hardware"
           : generic->type == PERF_TYPE_HW_CACHE ? "cache"
                                                 : "software";
}

static struct outcome examine(const struct machine *machine, int core_type,
                              const struct generic_event *generic)
{
    bool is_software = generic->type == PERF_TYPE_SOFTWARE;
    enum missing hardware = is_software ? MISSING_NONE : machine->core_types[core_type].hardware;
    struct event event;
    struct error ignored;
    uint64_t count;

    /* With no PMU the kernel is asked all the same, for its errno. */
    if (event_parse(generic->name, machine, core_type, "", &event, &ignored) != 0)
        event = (struct event){.pmu = pmu_named(machine, "software"),
                               .encoding = {.type = generic->type, .config = generic->config}};
    event.encoding.exclude_kernel = !machine->access.kernel;
    int status = probe_count(machine, &event, &count);

    if (status == -EAGAIN)
        return (struct outcome){"unreliable", 0, "opens but gets no counter"};
    if (status < 0 && hardware != MISSING_UNSUPPORTED &&
        probe_classify(status) == MISSING_FORBIDDEN)
        return (struct outcome){"permission denied", -status, NULL};
    if (status < 0)
        return (struct outcome){"unsupported", -status, NULL};
    if (count == 0 && (hardware == MISSING_IMPLAUSIBLE || generic_event_always_counts(generic)))
        return (struct outcome){"unreliable", 0, "reads 0 in a busy loop"};
    if (!machine->access.kernel && event.kernel_only)
        return (struct outcome){"unreliable", 0, "reads 0 in user mode"};
    return (struct outcome){"supported", 0, NULL};
}

json_t *report_events(const struct machine *machine)
{
    const struct generic_event *generic;
    json_t *rows = json_array();

    for (size_t i = 0; (generic = generic_event_at(i)); i++) {
        bool is_software = generic->type == PERF_TYPE_SOFTWARE;

        for (int type = 0; type < (is_software ? 1 : machine->core_type_count); type++) {
            struct outcome outcome = examine(machine, type, generic);

            json_array_append_new(
                rows,
                json_pack("{ss ss ss ss ss? ss?}", "name", generic->name, "kind", kind_of(generic),
                          "pmu", is_software ? "software" : machine->core_types[type].name,
                          "status", outcome.status, "errno",
                          outcome.refusal ? errno_name(outcome.refusal) : NULL, "note",
                          outcome.note));
        }
    }
    return rows;
}
