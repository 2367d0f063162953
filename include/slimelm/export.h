/* Models as C source or ONNX. Both calls use the "export" options and --precision.
 *
 * `path` is where the caller will put the result; nothing is written here. Its ending chooses one
 * C header, a C source file with a header (".c") or ONNX (".onnx"), and its name gives the default
 * prefix. NULL stands for "model.h". */
#ifndef SLIMELM_EXPORT_H
#define SLIMELM_EXPORT_H

#include <slimelm/model.h>

SLIMELM_BEGIN

/* Gives the file's `size` bytes, followed by a NUL. For "x.c", `header` gets the text of "x.h";
 * otherwise it gets NULL, and may itself be NULL. Free both with slimelm_free. The note callback
 * is told when the precision cannot hold the model or its inputs. */
SLIMELM_API slimelm_status slimelm_export(const slimelm_model *model, const char *path,
                                          const slimelm_options *options, char **bytes,
                                          size_t *size, char **header, slimelm_error *err);

/* What `slimelm export --json` prints: `format`, `precision`, `bytes` of constant data and, for C,
 * `name` and `stack_bytes`. Free it with slimelm_free.
 *
 * The rows of `check`, unless it is NULL, go through the exported arithmetic. That adds `rows`,
 * `max_error` (in probability, or in the targets' units) and `labels_changed`; and, if they hold
 * the target, `accuracy` and `exported_accuracy`, or `rmse` and `exported_rmse`. */
SLIMELM_API slimelm_status slimelm_export_describe(const slimelm_model *model, const char *path,
                                                   const slimelm_table *check,
                                                   const slimelm_options *options, char **json,
                                                   slimelm_error *err);

SLIMELM_END

#endif
