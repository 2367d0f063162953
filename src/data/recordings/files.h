/* Several files as one table. */
#ifndef SLM_DATA_RECORDINGS_FILES_H
#define SLM_DATA_RECORDINGS_FILES_H

#include "data/table/table.h"

/* Reads and joins the files with the call's options. --label-from adds a last column, called
 * `label` if that is not NULL. */
slimelm_status slm_read_files(const char *const *paths, size_t count, const char *label,
                              slimelm_table **out, slm_ctx *ctx);

/* The number of the file that a row came from, and that file's name. */
size_t slm_file_of_row(const slimelm_table *table, size_t row, const char **name);

/* slm_table_read, which takes no notice of --label-from. */
slimelm_status slm_read_unlabelled(const char *path, slimelm_table **out, slm_ctx *ctx);

#endif
