#include "hwtop/config.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *config_path(const char *name)
{
    const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

    if (folder && *folder == '/')
        return xasprintf("%s/hwtop/%s", folder, name);
    return home && *home ? xasprintf("%s/.config/hwtop/%s", home, name) : NULL;
}

static int is_ini(const struct dirent *entry)
{
    return fnmatch("*.ini", entry->d_name, FNM_CASEFOLD | FNM_PERIOD) == 0;
}

void config_each_file(const char *folder,
                      void (*visit)(void *context, const char *name, const char *path),
                      void *context)
{
    struct dirent **entries = NULL;
    char *home = config_path(folder);
    int count = home ? scandir(home, &entries, is_ini, alphasort) : 0;

    for (int i = 0; i < count; i++) {
        char *name = entries[i]->d_name, *path = xasprintf("%s/%s", home, name);

        name[strlen(name) - strlen(".ini")] = '\0';
        visit(context, name, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    free(home);
}

/* The new file is made as any other would be, so the umask decides who may read it. */
static bool write_new(const char *path, const char *text, bool durable)
{
    FILE *file = fopen(path, "wxe");

    if (!file)
        return false;
    bool written =
        fputs(text, file) >= 0 && fflush(file) == 0 && (!durable || fsync(fileno(file)) == 0);
    return fclose(file) == 0 && written;
}

static int replace(const char *path, const char *text, bool durable, struct error *error)
{
    char *linked = realpath(path, NULL); /* a symbolic link stays one */
    const char *target = linked ? linked : path;
    char *draft = xasprintf("%s.%d.tmp", target, (int)getpid());
    int status = 0;

    if (!write_new(draft, text, durable) || rename(draft, target) != 0) {
        status = failure(error, EIO, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    free(draft);
    free(linked);
    return status;
}

int file_replace(const char *path, const char *text, struct error *error)
{
    return replace(path, text, true, error);
}

int file_publish(const char *path, const char *text, struct error *error)
{
    return replace(path, text, false, error);
}

int config_save(const char *name, const char *text, struct error *error)
{
    char *path = config_path(name);

    if (!path)
        return failure(error, ENOENT, "nowhere to save %s: set HOME or XDG_CONFIG_HOME", name);
    /* A folder that cannot be made shows when the file cannot be. */
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    int status = file_replace(path, text, error);
    free(path);
    return status;
}
