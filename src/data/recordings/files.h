/* Several files as one table. */
#ifndef SLM_DATA_RECORDINGS_FILES_H
#define SLM_DATA_RECORDINGS_FILES_H

#include "data/recordings/provenance.h"

/* Reads and joins the files with the call's options. Classes from the paths or from --labels are a
 * further column, called `label` if that is not NULL. Groups from the paths are the last. */
slimelm_status slm_read_files(const char *const *paths, size_t count, const char *label,
                              slimelm_table **out, slm_ctx *ctx);

/* Whether the options take classes from the paths or from --labels. */
bool slm_reading_gives_classes(const slimelm_options *options);

/* The paths in an option that takes several, one on each line. */
slimelm_status slm_split_paths(const char *list, slm_arena *arena, const char ***paths,
                               size_t *count, slm_ctx *ctx);

/* slm_table_read, which takes no notice of --label-from, --name-pattern or --labels. */
slimelm_status slm_read_unlabelled(const char *path, slimelm_table **out, slm_ctx *ctx);

#endif
