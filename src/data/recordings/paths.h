/* What a file's path says of its rows: --label-from and --name-pattern. */
#ifndef SLM_DATA_RECORDINGS_PATHS_H
#define SLM_DATA_RECORDINGS_PATHS_H

#include "base/options.h"

/* A part of a path. A length of 0 is none. */
typedef struct {
    const char *text;
    size_t length;
} slm_path_part;

typedef struct {
    slm_path_part class, group;
} slm_path_fields;

/* Which of them the options take from each path. */
bool slm_paths_give_classes(const slimelm_options *options);
bool slm_paths_give_groups(const slimelm_options *options);

/* Finds those in `path`, by the call's options. */
slimelm_status slm_read_path(const char *path, slm_path_fields *out, slm_ctx *ctx);

/* Whether a user who writes `name` means this file: one path ends with the other, and `name` may
 * lack the extension. */
bool slm_names_file(const char *name, const char *path);

#endif
