#include "machine/sensors.h"

#include <string.h>

#include "hwtop/text.h"
#include "os/kernel_file.h"
#include "os/os.h"

#define HWMON "/sys/class/hwmon"
#define INTEL_PACKAGE_LABEL "Package id "

static void add_hwmon(void *numbers, const char *name, UNUSED bool is_folder)
{
    if (text_starts_with(name, "hwmon"))
        intset_add(numbers, (int)strtol(name + strlen("hwmon"), NULL, 10));
}

/* On some Zen parts the first input, Tctl, is raised to drive the fans. Only those have a Tdie. */
static int true_temperature(int hwmon)
{
    char label[16];

    kernel_read(label, sizeof label, HWMON "/hwmon%d/temp2_label", hwmon);
    return strcmp(label, "Tdie") == 0 ? 2 : 1;
}

/* Intel's driver names the package. AMD's has a device for each node, in order. */
void sensors_discover(struct machine *machine)
{
    size_t sockets = 1, unnamed = 0;
    intset hwmons = {0};
    char text[64];

    os_list(HWMON, add_hwmon, &hwmons);
    array_each (hwmon, &hwmons) {
        kernel_read(text, sizeof text, HWMON "/hwmon%d/name", *hwmon);
        if (strcmp(text, "k10temp") == 0 || strcmp(text, "cpu_thermal") == 0) {
            *array_push(&machine->sensors) = (struct sensor){*hwmon, -1, true_temperature(*hwmon)};
            unnamed++;
        } else if (strcmp(text, "coretemp") == 0 &&
                   kernel_read(text, sizeof text, HWMON "/hwmon%d/temp1_label", *hwmon) > 0 &&
                   strstr(text, INTEL_PACKAGE_LABEL) == text) {
            *array_push(&machine->sensors) = (struct sensor){
                *hwmon, (int)strtol(text + strlen(INTEL_PACKAGE_LABEL), NULL, 10), 1};
        }
    }
    array_each (cpu, &machine->cpus)
        sockets = cpu->socket >= (int)sockets ? (size_t)cpu->socket + 1 : sockets;
    for (size_t i = 0, seen = 0; unnamed && i < machine->sensors.count; i++)
        if (machine->sensors.at[i].socket < 0)
            machine->sensors.at[i].socket = (int)(seen++ * sockets / unnamed);
    array_free(&hwmons);
}

long sensor_read(const struct sensor *sensor)
{
    return kernel_read_number(-1, HWMON "/hwmon%d/temp%d_input", sensor->hwmon, sensor->input);
}
