#include "batch/commands.h"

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

/* As opposed to a shell's built-in command, a keyword or an assignment. */
static bool is_program(struct commands *commands, const char *name)
{
    const char *search = getenv("PATH");
    char *folders = arena_strdup(&commands->arena, search ? search : "/bin:/usr/bin");

    if (strchr(name, '/'))
        return is_executable(name);
    for (const char *folder; (folder = strsep(&folders, ":"));)
        if (is_executable(arena_printf(&commands->arena, "%s/%s", *folder ? folder : ".", name)))
            return true;
    return false;
}

/* Whether the line is one program and its arguments, which then become the command's. */
static bool split_line(struct commands *commands, struct command *command, const char *line)
{
    wordexp_t words;

    if (strstr(line, " #") || wordexp(line, &words, WRDE_NOCMD) != 0)
        return false;
    bool is_simple = words.we_wordc > 0 && is_program(commands, words.we_wordv[0]);
    if (is_simple)
        add_arguments(commands, &command->argv, (const char *const *)words.we_wordv);
    wordfree(&words);
    return is_simple;
}

static bool is_shell_call(char *const *argv)
{
    return strcmp(basename(argv[0]), "sh") == 0 && argv[1] && strcmp(argv[1], "-c") == 0;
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
    if (options->against && !split_line(commands, &commands->old, options->against)) {
        use_shell(commands, &commands->old, options->against);
        if (!is_shell_call(command)) {
            use_shell(commands, &commands->new, "\"$0\" \"$@\"");
            commands->new.line = *command;
            for (char *const *word = command + 1; *word; word++)
                commands->new.line =
                    arena_printf(&commands->arena, "%s %s", commands->new.line, *word);
        }
    }
    add_arguments(commands, &commands->new.argv, (const char *const *)command);
}

void commands_free(struct commands *commands)
{
    array_free(&commands->prepare.argv);
    array_free(&commands->old.argv);
    array_free(&commands->new.argv);
    arena_free(&commands->arena);
}
