#include "batch/commands.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

static void add_arguments(struct commands *commands, argument_list *argv, const char *const *words)
{
    for (; *words; words++)
        *array_push(argv) = arena_strdup(&commands->arena, *words);
    array_push(argv);
    argv->count--;
}

static void use_shell(struct commands *commands, struct command *command, const char *line)
{
    add_arguments(commands, &command->argv, (const char *[]){"/bin/sh", "-c", line, NULL});
}

static bool is_executable(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

/* The program's path. NULL for a keyword, an assignment or what only a shell has built in. */
static const char *find_program(struct commands *commands, const char *name)
{
    const char *search = getenv("PATH");
    char *folders = arena_strdup(&commands->arena, search ? search : "/bin:/usr/bin");

    if (strchr(name, '/'))
        return is_executable(name) ? name : NULL;
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = arena_printf(&commands->arena, "%s/%s", *folder ? folder : ".", name);

        if (is_executable(path))
            return path;
    }
    return NULL;
}

/* Whether the line is one program and its arguments, which then become the command's. */
static bool split_line(struct commands *commands, struct command *command, const char *line)
{
    wordexp_t words;

    if (strstr(line, " #") || wordexp(line, &words, WRDE_NOCMD) != 0)
        return false;
    bool is_simple = words.we_wordc > 0 && find_program(commands, words.we_wordv[0]);
    if (is_simple)
        add_arguments(commands, &command->argv, (const char *const *)words.we_wordv);
    wordfree(&words);
    return is_simple;
}

static bool is_shell_call(char *const *argv)
{
    return strcmp(basename(argv[0]), "sh") == 0 && argv[1] && strcmp(argv[1], "-c") == 0;
}

/* The shell gets the program's path, or it would run a built-in command of that name instead. */
static void wrap_in_shell(struct commands *commands, struct command *wrapped, char *const *command)
{
    const char *path = find_program(commands, *command);

    use_shell(commands, wrapped, "\"$0\" \"$@\"");
    add_arguments(commands, &wrapped->argv, (const char *[]){path ? path : *command, NULL});
    add_arguments(commands, &wrapped->argv, (const char *const *)command + 1);
    wrapped->line = *command;
    for (char *const *word = command + 1; *word; word++)
        wrapped->line = arena_printf(&commands->arena, "%s %s", wrapped->line, *word);
}

/* A shell's start-up is counted too, so either both commands get a shell or neither does. */
void commands_build(struct commands *commands, const struct options *options)
{
    char *const *command = options->target.command;

    commands->prepare.name = "--prepare";
    commands->old.name = "the command of --against";
    commands->new.name = "the command";
    if (options->prepare)
        use_shell(commands, &commands->prepare, options->prepare);
    bool needs_shell = options->against && !split_line(commands, &commands->old, options->against);

    if (needs_shell)
        use_shell(commands, &commands->old, options->against);
    if (needs_shell && !is_shell_call(command))
        wrap_in_shell(commands, &commands->new, command);
    else
        add_arguments(commands, &commands->new.argv, (const char *const *)command);
}

int commands_check(const struct options *options, struct error *error)
{
    struct commands commands = {0};

    if (options->against && options->record)
        commands_build(&commands, options);
    bool records_shell = commands.new.line != NULL;
    commands_free(&commands);
    return records_shell ? failure(error, EINVAL,
                                   "the line of --against needs a shell, whose cost --record would "
                                   "store as the command's; record it in a call of its own")
                         : 0;
}

void commands_free(struct commands *commands)
{
    array_free(&commands->prepare.argv);
    array_free(&commands->old.argv);
    array_free(&commands->new.argv);
    arena_free(&commands->arena);
}
