#include "recording/fields.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>

#include "base/print.h"
#include "hwtop/frame.h"

/* The key is the member's name. A member of any other type does not compile. */
// clang-format off
#define FIELD(record, member) \
    .key = #member, .offset = offsetof(struct record, member), \
    .type = _Generic(((struct record *)0)->member, const char *: FIELD_TEXT, bool: FIELD_FLAG, \
                     int: FIELD_INT, uint64_t: FIELD_UNSIGNED, double: FIELD_REAL)

const struct field frame_fields[] = {
    {FIELD(frame, interval)},
    {FIELD(frame, timestamp)},
    {FIELD(frame, own_cpu), .usual = -1},
    {FIELD(frame, target)},
    {FIELD(frame, ends_command)},
    {FIELD(frame, one_user)},
    {FIELD(frame, run)},
    {FIELD(frame, by)},
    {FIELD(frame, sampling.samples)},
    {FIELD(frame, sampling.exact)},
    {FIELD(frame, sampling.lost)},
    {FIELD(frame, sampling.throttles)},
    {FIELD(frame, sampling.chains)},
    {FIELD(frame, sampling.cut_chains)},
    {0},
};

const struct field row_fields[] = {
    {FIELD(row, command)},
    {FIELD(row, user)},
    {FIELD(row, cgroup)},
    {FIELD(row, pid)},
    {FIELD(row, birth)},
    {FIELD(row, core_type), .usual = ANY_CORE_TYPE},
    {FIELD(row, cpus)},
    {FIELD(row, kernel_thread)},
    {FIELD(row, exited)},
    {FIELD(row, estimated)},
    {FIELD(row, object)},
    {FIELD(row, function)},
    {FIELD(row, file)},
    {FIELD(row, line)},
    {FIELD(row, parent)},
    {FIELD(row, state)},
    {FIELD(row, last_cpu)},
    {FIELD(row, resident_bytes)},
    {FIELD(row, busy_time)},
    {0},
};
// clang-format on

void fields_reset(const struct field *fields, void *record)
{
    for (const struct field *field = fields; field->key; field++) {
        void *member = (char *)record + field->offset;

        switch (field->type) {
        case FIELD_TEXT: *(const char **)member = ""; break;
        case FIELD_FLAG: *(bool *)member = false; break;
        case FIELD_INT: *(int *)member = field->usual; break;
        case FIELD_UNSIGNED: *(uint64_t *)member = 0; break;
        case FIELD_REAL: *(double *)member = field->usual; break;
        }
    }
}

static bool is_usual(const struct field *field, const void *member)
{
    switch (field->type) {
    case FIELD_TEXT: return !**(const char *const *)member;
    case FIELD_FLAG: return !*(const bool *)member;
    case FIELD_INT: return *(const int *)member == field->usual;
    case FIELD_UNSIGNED: return *(const uint64_t *)member == 0;
    case FIELD_REAL: break;
    }
    return *(const double *)member == field->usual || !isfinite(*(const double *)member);
}

void fields_print(const struct field *fields, const void *record, FILE *out)
{
    for (const struct field *field = fields; field->key; field++) {
        const void *member = (const char *)record + field->offset;

        if (is_usual(field, member))
            continue;
        fprintf(out, ",\"%s\":", field->key);
        switch (field->type) {
        case FIELD_TEXT: print_json_string(out, *(const char *const *)member); break;
        case FIELD_FLAG: fputs("true", out); break;
        case FIELD_INT: print_integer(out, *(const int *)member); break;
        case FIELD_UNSIGNED: fprintf(out, "%" PRIu64, *(const uint64_t *)member); break;
        case FIELD_REAL: print_real(out, *(const double *)member, DBL_DECIMAL_DIG); break;
        }
    }
}

void fields_scan(const struct field *fields, void *record, struct scanner *scanner,
                 struct arena *arena)
{
    const struct field *field = fields;

    while (field->key && !scan_key_is(scanner, field->key))
        field++;
    if (!field->key) {
        scan_skip(scanner);
        return;
    }
    void *member = (char *)record + field->offset;
    switch (field->type) {
    case FIELD_TEXT: *(const char **)member = scan_text(scanner, arena); break;
    case FIELD_FLAG: *(bool *)member = scan_flag(scanner); break;
    case FIELD_INT: *(int *)member = scan_int(scanner); break;
    case FIELD_UNSIGNED: *(uint64_t *)member = scan_unsigned(scanner); break;
    case FIELD_REAL: *(double *)member = scan_real(scanner); break;
    }
}
