/*
 * The functions of the simulated programs, and the ELF files that name them. Each but the first
 * behaves exactly as its own profile says. The first has whatever is left of its thread's counts.
 */
#include "os/task_file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/kernel/kernel.h"

#define CODE_START 0x400000
#define FUNCTION_SIZE 0x100
#define MAX_FUNCTIONS 16
#define NO_CALLER (-1)

struct function {
    const char *name;
    enum behaviour behaviour;
    double share; /* of the time */
    int caller;
};

/* A function with no name ends the list. */
static const struct program {
    const char *path;
    pid_t pid; /* 0 for all the others */
    struct function functions[MAX_FUNCTIONS];
} programs[] = {
    {"/usr/lib/postgresql/bin/postgres",
     SIM_PID_MEMORY,
     {{"ExecScanHashBucket", MEMORY_BOUND, 0, 1},
      {"ExecHashJoin", MEMORY_BOUND, 0.14, 9},
      {"heapgettup_pagemode", MEMORY_BOUND, 0.11, 1},
      {"slot_deform_heap_tuple", BALANCED, 0.02, 4},
      {"ExecInterpExpr", FETCH_BOUND, 0.016, 1},
      {"qsort_tuple", BRANCH_BOUND, 0.006, 9},
      {"LWLockAttemptLock", MEMORY_BOUND, 0.03, 2},
      {"AllocSetAlloc", BALANCED, 0.005, 1},
      {"hash_bytes", FLOP_HEAVY, 0.008, 1},
      {"ExecutorRun", FETCH_BOUND, 0.0005, NO_CALLER}}},
    {"/usr/bin/program",
     0,
     {{"work", BALANCED, 0, 2},
      {"parse", BRANCH_BOUND, 0.002, 2},
      {"main", BALANCED, 0.001, NO_CALLER}}},
};

static const struct program *program_of(pid_t pid)
{
    return programs->pid == pid ? &programs[0] : &programs[1];
}

/* The files are real ones in memory, made once, because libelf reads them by itself. */

struct elf_image {
    Elf64_Ehdr header;
    Elf64_Shdr sections[3];
    Elf64_Sym symbols[1 + MAX_FUNCTIONS];
    char names[1024];
};

static void fill_image(struct elf_image *image, const struct program *program)
{
    char *name = stpcpy(image->names + 1, ".symtab") + 1;

    image->header =
        (Elf64_Ehdr){{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                     .e_version = EV_CURRENT,
                     .e_shoff = offsetof(struct elf_image, sections),
                     .e_shentsize = sizeof(Elf64_Shdr),
                     .e_shnum = LENGTH(image->sections),
                     .e_shstrndx = 2};
    image->sections[1] =
        (Elf64_Shdr){1, SHT_SYMTAB, .sh_offset = offsetof(struct elf_image, symbols),
                     .sh_size = sizeof image->symbols, .sh_link = 2};
    image->sections[2] = (Elf64_Shdr){0, SHT_STRTAB, .sh_offset = offsetof(struct elf_image, names),
                                      .sh_size = sizeof image->names};
    for (size_t i = 0; program->functions[i].name; i++) {
        image->symbols[1 + i] = (Elf64_Sym){
            (Elf64_Word)(name - image->names), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = 1,
            .st_value = (1 + i) * FUNCTION_SIZE, .st_size = FUNCTION_SIZE};
        name = stpcpy(name, program->functions[i].name) + 1;
    }
}

static int file_of(const struct program *program)
{
    static int files[LENGTH(programs)];
    int *file = &files[program - programs];
    struct elf_image image = {0};

    if (*file)
        return *file;
    fill_image(&image, program);
    *file = memfd_create("program", MFD_CLOEXEC);
    if (write(*file, &image, sizeof image) != sizeof image)
        sim_panic("cannot make a program's file");
    return *file;
}

void sim_print_maps(FILE *out, const void *subject)
{
    const struct program *program = program_of(((const struct thread *)subject)->process->pid);
    struct stat status;

    if (fstat(file_of(program), &status) == 0)
        fprintf(out, "%x-%x r-xp 00000000 fe:01 %ju %s\n", CODE_START, CODE_START + 2 * PAGE,
                (uintmax_t)status.st_ino, program->path);
}

int os_open_in_root(pid_t pid, const char *path)
{
    const struct program *program = program_of(pid);

    return strcmp(path, program->path) == 0 ? fcntl(file_of(program), F_DUPFD_CLOEXEC, 0) : -ENOENT;
}

int os_open_mapping(pid_t pid, uint64_t start, uint64_t end)
{
    (void)pid, (void)start, (void)end;
    return -EPERM;
}

int os_open_program(pid_t pid)
{
    return os_open_in_root(pid, program_of(pid)->path);
}

/* Samples */

/* The golden ratio spreads one event's samples evenly, so that a short run is enough to judge. */
static int pick_function(const struct program *program, struct event *event,
                         const struct thread *thread, int cpu)
{
    double own = sim_rate_of(event, thread->profile, cpu);
    double start = (double)event->id * sqrt(2); /* or every CPU would miss the same functions */
    double left = own * fmod(start + (double)++event->samples * (sqrt(5) - 1) / 2, 1);

    for (int i = 1; program->functions[i].name; i++) {
        const struct function *function = &program->functions[i];

        left -= function->share * sim_rate_of(event, sim_profile(function->behaviour), cpu);
        if (left < 0)
            return i;
    }
    return 0;
}

size_t sim_call_chain(struct event *event, const struct thread *thread, int cpu,
                      uint64_t chain[SIM_MAX_CHAIN])
{
    if (!thread || !*thread->process->command)
        return 0;
    const struct program *program = program_of(thread->process->pid);
    size_t depth = 0;

    for (int at = pick_function(program, event, thread, cpu); at != NO_CALLER;
         at = program->functions[at].caller)
        chain[depth++] = CODE_START + (uint64_t)(1 + at) * FUNCTION_SIZE + FUNCTION_SIZE / 2;
    return depth;
}
