#include "symbols/binutils.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hwtop/text.h"
#include "symbols/debug_file.h"

#define MAX_CODE_SIZE (1 << 20)
#define MAX_TOOL_SECONDS 3 /* of CPU time */
#define MAX_TOOL_MEMORY (1U << 30)
#define MAX_TOOL_OUTPUT (64U << 20)

/* A short mangled name can stand for gigabytes of text, and the run waits for the tool. */
static void limit_tool(pid_t pid)
{
    prlimit(pid, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
    prlimit(pid, RLIMIT_CPU, &(struct rlimit){MAX_TOOL_SECONDS, MAX_TOOL_SECONDS}, NULL);
    prlimit(pid, RLIMIT_AS, &(struct rlimit){MAX_TOOL_MEMORY, MAX_TOOL_MEMORY}, NULL);
    prlimit(pid, RLIMIT_FSIZE, &(struct rlimit){MAX_TOOL_OUTPUT, MAX_TOOL_OUTPUT}, NULL);
}

/* What a program prints for that input, from its start; NULL if it cannot be run. */
static FILE *run_tool(const char *const *words, const void *input, size_t size)
{
    int in = file_in_memory(input, size), out = file_in_memory("", 0);
    posix_spawn_file_actions_t actions;
    char *const no_environment[] = {NULL}, *const * argv;
    pid_t pid;

    memcpy(&argv, &words, sizeof argv); /* posix_spawn changes none of them, despite its type */
    posix_spawn_file_actions_init(&actions);
    bool ran =
        posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawnp(&pid, *argv, &actions, NULL, argv, no_environment) == 0;
    posix_spawn_file_actions_destroy(&actions);
    if (ran) {
        limit_tool(pid);
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    }
    FILE *output = ran && lseek(out, 0, SEEK_SET) == 0 ? fdopen(out, "r") : NULL;
    if (in >= 0)
        close(in);
    if (!output && out >= 0)
        close(out);
    return output;
}

/* Names */

/* What the compiler or hwtop appended, such as ".cold" or "#2". Rust's own dots come in pairs. */
static const char *suffix_of(const char *symbol)
{
    const char *at = symbol;

    while (*(at += strcspn(at, ".@#")) == '.' && at[1] == '.')
        at += 2;
    return at;
}

static bool is_mangled(const struct function *function)
{
    const char *symbol = function->symbol;

    return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

static void read_names(const function_list *functions, FILE *output)
{
    char *line = NULL;
    size_t size = 0;

    array_each (each, functions) {
        struct function *function = *each;
        const char *suffix = suffix_of(function->symbol);

        /* A line without a newline is from a tool that met its limit. */
        if (getline(&line, &size, output) > 1 && !feof(output))
            function->name = arena_printf(&function->object->arena, "%.*s%s", SYMBOL_NAME_SIZE,
                                          text_trim(line), suffix);
    }
    free(line);
}

bool demangle_functions(const function_list *functions)
{
    static const char *const argv[] = {"c++filt", "--no-params", "--no-verbose", NULL};
    function_list mangled = {0};
    char *symbols;
    size_t size;
    FILE *input = xopen_memstream(&symbols, &size);

    array_each (each, functions) {
        const char *symbol = (*each)->symbol;

        if (!(*each)->is_demangled && is_mangled(*each)) {
            fprintf(input, "%.*s\n", (int)(suffix_of(symbol) - symbol), symbol);
            *array_push(&mangled) = *each;
        }
        (*each)->is_demangled = true;
    }
    fclose(input);
    FILE *output = mangled.count ? run_tool(argv, symbols, size) : NULL;
    bool is_done = output || !mangled.count;
    if (output) {
        read_names(&mangled, output);
        fclose(output);
    }
    free(symbols);
    array_free(&mangled);
    return is_done;
}

/* Instructions */

static const char *architecture_of(const struct object *object)
{
    switch (object->machine) {
    case EM_X86_64: return "i386:x86-64";
    case EM_386: return "i386";
    case EM_AARCH64: return "aarch64";
    default: return NULL;
    }
}

static bool read_code(const struct function *function, void *code)
{
    array_each (segment, &function->object->segments) {
        uint64_t into = function->start - segment->address;

        if (into < segment->size)
            return pread(function->object->fd, code, function->size,
                         (off_t)(segment->offset + into)) == (ssize_t)function->size;
    }
    return false;
}

/* The function that an instruction's last word is the start of, unless it is this one; or NULL. */
static struct function *callee_of(const struct function *function, const char *text)
{
    const char *word = strrchr(text, ' ');
    char *end;

    if (!word || !text_starts_with(word, " 0x"))
        return NULL;
    uint64_t address = strtoull(word, &end, 16);
    if (*end || address - function->start < function->size)
        return NULL;
    struct function *callee = object_function(function->object, address);
    return callee->size && callee->start == address ? callee : NULL;
}

/* Lines like "  1139:\tmov    %rdi,%rax". */
static void read_instructions(struct function *function, FILE *output)
{
    struct arena *arena = &function->object->arena;
    ARRAY(struct instruction) found = {0};
    char *line = NULL, *text;
    size_t size = 0;

    while (getline(&line, &size, output) > 0) {
        uint64_t address = strtoull(line, &text, 16);

        if (!text_starts_with(text, ":\t"))
            continue;
        for (char *tab = text; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        *array_push(&found) =
            (struct instruction){address, arena_strdup(arena, text_trim(text + 1))};
    }
    if ((function->instruction_count = found.count))
        function->instructions = arena_copy(arena, found.at, found.count, sizeof *found.at);
    array_free(&found);
    free(line);
}

static void name_callees(struct function *function)
{
    struct instruction *first = function->instructions;
    size_t count = function->instruction_count;
    function_list callees = {0};
    struct function *callee;

    for (size_t i = 0; i < count; i++)
        if ((callee = callee_of(function, first[i].text)))
            *array_push(&callees) = callee;
    demangle_functions(&callees);
    array_free(&callees);
    for (size_t i = 0; i < count; i++)
        if ((callee = callee_of(function, first[i].text)))
            first[i].text =
                arena_printf(&function->object->arena, "%s <%s>", first[i].text, callee->name);
}

int disassemble(struct function *function, struct error *error)
{
    const char *architecture = architecture_of(function->object);
    char origin[48];
    const char *const argv[] = {"objdump",    "-D",
                                "-z",         "-b",
                                "binary",     "-m",
                                architecture, "--no-show-raw-insn",
                                origin,       "/proc/self/fd/0",
                                NULL};

    if (function->instruction_count)
        return 0;
    if (function->size > MAX_CODE_SIZE)
        return failure(error, E2BIG, "%s is over the limit of 1 MiB of code", function->name);
    snprintf(origin, sizeof origin, "--adjust-vma=0x%" PRIx64, function->start);
    void *code = xcalloc(function->size + 1, 1);
    bool is_read = architecture && function->size && !object_is_overwritten(function->object) &&
                   read_code(function, code);
    FILE *output = is_read ? run_tool(argv, code, function->size) : NULL;

    free(code);
    if (!is_read)
        return failure(error, ENOENT, "the code of %s is in no file that hwtop can read",
                       function->name);
    if (!output)
        return failure(error, ENOENT, "instructions need objdump; install binutils");
    read_instructions(function, output);
    fclose(output);
    if (!function->instruction_count)
        return failure(error, ENOEXEC, "this objdump cannot disassemble %s code", architecture);
    name_callees(function);
    return 0;
}
