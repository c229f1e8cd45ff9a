#include "probe/findings.h"

#include "probe/probe.h"

struct findings findings_of(const struct machine *machine)
{
    struct findings findings = {0};

    for (int type = 0; type < machine->core_type_count; type++)
        findings.usable[type] = machine->core_types[type].usable;
    return findings;
}

struct event_finding *findings_lookup(const struct findings *findings, const struct pmu *pmu,
                                      const struct encoding *encoding)
{
    array_each (finding, &findings->events)
        if (finding->event.pmu == pmu && encoding_equal(&finding->event.encoding, encoding))
            return finding;
    return NULL;
}

int findings_probe(struct findings *findings, const struct machine *machine,
                   const struct event *event)
{
    struct event_finding *finding = findings_lookup(findings, event->pmu, &event->encoding);

    if (!finding) {
        finding = array_push(&findings->events);
        *finding = (struct event_finding){.event = *event, .status = probe_event(machine, event)};
    }
    return finding->status;
}
