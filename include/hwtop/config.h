/*
 * The user's own files under $XDG_CONFIG_HOME/hwtop, for presets, themes and settings. Files are
 * replaced by a rename, so a crash never leaves half of one.
 */
#pragma once

#include "hwtop/error.h"

/* The path of a file or folder there, or NULL for a user with no home. The caller frees it. */
char *config_path(const char *name);

/* Calls visit for each *.ini file of a folder there, by name. name lacks the extension. */
void config_each_file(const char *folder,
                      void (*visit)(void *context, const char *name, const char *path),
                      void *context);

/* Like file_replace, and makes the folders on the way. */
int config_save(const char *name, const char *text, struct error *error);

/* Readers of path see the old text or the new, never a part of either. */
int file_replace(const char *path, const char *text, struct error *error);

/* The same without waiting for the disk, for text that is soon replaced again. */
int file_publish(const char *path, const char *text, struct error *error);
