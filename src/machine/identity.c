#include "machine/identity.h"

#include <ctype.h>
#include <string.h>

#include "hwtop/text.h"
#include "machine/topology.h"
#include "os/kernel_file.h"

static const struct {
    int implementer, part;
    const char *name;
} arm_cores[] = {
    {0x41, 0xd03, "Cortex-A53"},   {0x41, 0xd04, "Cortex-A35"},  {0x41, 0xd05, "Cortex-A55"},
    {0x41, 0xd07, "Cortex-A57"},   {0x41, 0xd08, "Cortex-A72"},  {0x41, 0xd09, "Cortex-A73"},
    {0x41, 0xd0a, "Cortex-A75"},   {0x41, 0xd0b, "Cortex-A76"},  {0x41, 0xd0c, "Neoverse-N1"},
    {0x41, 0xd0d, "Cortex-A77"},   {0x41, 0xd40, "Neoverse-V1"}, {0x41, 0xd41, "Cortex-A78"},
    {0x41, 0xd42, "Cortex-A78AE"}, {0x41, 0xd44, "Cortex-X1"},   {0x41, 0xd46, "Cortex-A510"},
    {0x41, 0xd47, "Cortex-A710"},  {0x41, 0xd48, "Cortex-X2"},   {0x41, 0xd49, "Neoverse-N2"},
    {0x41, 0xd4d, "Cortex-A715"},  {0x41, 0xd4e, "Cortex-X3"},   {0x41, 0xd4f, "Neoverse-V2"},
    {0x41, 0xd80, "Cortex-A520"},  {0x41, 0xd81, "Cortex-A720"}, {0x41, 0xd82, "Cortex-X4"},
    {0x41, 0xd84, "Neoverse-V3"},  {0x41, 0xd85, "Cortex-X925"}, {0x41, 0xd87, "Cortex-A725"},
    {0x41, 0xd8e, "Neoverse-N3"},  {0x43, 0x0af, "ThunderX2"},   {0x46, 0x001, "A64FX"},
    {0x48, 0xd01, "Kunpeng-920"},  {0x6d, 0xd49, "Cobalt-100"},  {0xc0, 0xac3, "AmpereOne"},
};

bool identity_is(const struct cpu_identity *identity, const char *vendor)
{
    return strcmp(identity->vendor, vendor) == 0;
}

bool identity_is_x86(const struct cpu_identity *identity)
{
    return identity_is(identity, "intel") || identity_is(identity, "amd");
}

/* The rest of the key's line, or "". */
static char *cpuinfo_text(struct arena *arena, const char *cpuinfo, const char *key)
{
    const char *value = kernel_field(cpuinfo, key);

    return text_clean(arena_strndup(arena, value ? value : "", value ? strcspn(value, "\n") : 0));
}

static int cpuinfo_number(const char *cpuinfo, const char *key)
{
    uint64_t number;

    return kernel_field_number(cpuinfo, key, &number) && number <= INT_MAX ? (int)number : 0;
}

/* "Intel(R) Core(TM) i7-11850H @ 2.50GHz" becomes "Intel Core i7-11850H", in place. */
static char *shorten_model(char *model)
{
    static const char *const noise[] = {"(R)", "(TM)", "(tm)", " CPU", " Processor"};
    static const char *const tails[] = {" @", " with ", " w/ "};
    char *at;

    for (size_t i = 0; i < LENGTH(noise); i++)
        while ((at = strstr(model, noise[i])))
            memmove(at, at + strlen(noise[i]), strlen(at + strlen(noise[i])) + 1);
    for (size_t i = 0; i < LENGTH(tails); i++)
        if ((at = strstr(model, tails[i])))
            *at = '\0';
    if (strstr(model, "-Core") && (at = strrchr(model, ' ')))
        *at = '\0';
    return text_trim(model);
}

/* Takes what it can from the start of an x86 /proc/cpuinfo. */
static void read_cpuinfo(struct machine *machine, const char *cpuinfo)
{
    const char *vendor = cpuinfo_text(&machine->arena, cpuinfo, "vendor_id");
    struct cpu_identity identity = {
        .vendor = strcmp(vendor, "GenuineIntel") == 0   ? "intel"
                  : strcmp(vendor, "AuthenticAMD") == 0 ? "amd"
                  : strcmp(vendor, "HygonGenuine") == 0 ? "amd" /* Zen, as family 18h */
                                                        : "",
        .family = cpuinfo_number(cpuinfo, "cpu family"),
        .model = cpuinfo_number(cpuinfo, "model"),
        .stepping = cpuinfo_number(cpuinfo, "stepping"),
    };

    for (int type = 0; type < machine->core_type_count; type++)
        machine->core_types[type].identity = identity;
    machine->model = shorten_model(cpuinfo_text(&machine->arena, cpuinfo, "model name"));
    machine->virtual = strstr(cpuinfo, " hypervisor") != NULL;
}

const char *identity_read_midr(struct machine *machine, int core_type, uint32_t midr)
{
    int implementer = (int)(midr >> 24), part = (int)(midr >> 4 & 0xfff);
    int variant = (int)(midr >> 20 & 0xf), revision = (int)(midr & 0xf);

    machine->core_types[core_type].identity =
        (struct cpu_identity){"arm", implementer, part, 16 * variant + revision};
    for (size_t i = 0; i < LENGTH(arm_cores); i++)
        if (arm_cores[i].implementer == implementer && arm_cores[i].part == part)
            return arm_cores[i].name;
    return arena_printf(&machine->arena, "Arm %02x-%03x", implementer, part);
}

/* Arm has no hypervisor flag, so the firmware's name for the board must tell. */
static bool board_is_virtual(void)
{
    static const char *const files[] = {"/sys/class/dmi/id/sys_vendor",
                                        "/sys/class/dmi/id/product_name",
                                        "/sys/firmware/devicetree/base/compatible"};
    static const char *const signs[] = {"virt",   "QEMU",      "KVM",        "Xen",
                                        "VMware", "Parallels", "Amazon EC2", "Google Compute"};
    bool virtual = false;
    char text[128];

    for (size_t file = 0; file < LENGTH(files); file++) {
        kernel_read(text, sizeof text, "%s", files[file]);
        if (strstr(text, ".metal"))
            return false;
        for (size_t i = 0; i < LENGTH(signs); i++)
            virtual |= strcasestr(text, signs[i]) != NULL;
    }
    return virtual;
}

/* From the PMU's name where that says which core it serves, else from the end of the core's. */
static const char *label_core_type(struct machine *machine, const char *pmu, const char *core)
{
    static const char *const intel[][2] = {
        {"cpu_core", "P"}, {"cpu_atom", "E"}, {"cpu_lowpower", "LP"}};

    for (size_t i = 0; i < LENGTH(intel); i++)
        if (strcmp(pmu, intel[i][0]) == 0)
            return intel[i][1];
    const char *end = strstr(pmu, "_cortex_") ? strrchr(pmu, '_') : strrchr(core, '-');
    char *label = arena_strdup(&machine->arena, end ? end + 1 : core);
    *label = (char)toupper((unsigned char)*label);
    return label;
}

void identity_discover(struct machine *machine)
{
    char cpuinfo[8192]; /* the first CPU's part: the kernel is slow to write the rest */

    kernel_read(cpuinfo, sizeof cpuinfo, "/proc/cpuinfo");
    read_cpuinfo(machine, cpuinfo);
    for (int index = 0; index < machine->core_type_count; index++) {
        struct core_type *type = &machine->core_types[index];
        long midr = kernel_read_number(0, CPU_FOLDER "/cpu%d/regs/identification/midr_el1",
                                       topology_first_cpu(machine, index));
        const char *core = midr ? identity_read_midr(machine, index, (uint32_t)midr) : type->name;

        if (midr && index == 0) {
            machine->model = core;
            machine->virtual = board_is_virtual();
        } else if (midr && !strstr(machine->model, core)) {
            machine->model = arena_printf(&machine->arena, "%s + %s", machine->model, core);
        }
        if (machine->core_type_count > 1)
            type->label = label_core_type(machine, type->name, core);
    }
}
