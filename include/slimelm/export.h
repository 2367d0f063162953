/* Models as C source, images or ONNX. The first two calls use the "export" options, --precision and
 * --board.
 *
 * `path` is where the caller will put the result; nothing is written here. Its ending chooses one
 * C header, a C source file with a header (".c"), an image (".slm") or ONNX (".onnx"), and its name
 * gives the default prefix. NULL stands for "model.h". */
#ifndef SLIMELM_EXPORT_H
#define SLIMELM_EXPORT_H

#include <slimelm/model.h>

SLIMELM_BEGIN

/* Gives the file's `size` bytes, followed by a NUL. For "x.c", `header` gets the text of "x.h";
 * otherwise it gets NULL, and may itself be NULL. Free both with slimelm_free. It fails with
 * SLIMELM_ELIMIT if the precision cannot hold the model or its inputs, and names one that can.
 *
 * Without --force, it is refused if a file that it would replace is not an export, was edited, or
 * has another interface.
 *
 * With --format arduino, `path` is a folder, and the bytes are a JSON object: the text of each
 * file, by its path within that folder. It leaves out an example or properties that were
 * edited there, so that they stay. */
SLIMELM_API slimelm_status slimelm_export(const slimelm_model *model, const char *path,
                                          const slimelm_options *options, char **bytes,
                                          size_t *size, char **header, slimelm_error *err);

/* What `slimelm export --json` prints: `format`, `precision`, `bytes` of constant data and, for C,
 * `name`, `interface`, `optimise`, `stack_bytes` and `ram_bytes`; estimates of `flash_bytes` and
 * `instructions` for firmware that calls `function` on `board`; and the same two, more roughly, for
 * each of the `sizes` that training tried. For an image, it is what slimelm_image_describe gives.
 * If slimelm_export would refuse that precision or board, `refusal` says why. Free it with
 * slimelm_free.
 *
 * The rows of `check`, unless it is NULL, go through the exported arithmetic. That adds `rows`,
 * `max_error` (in probability, or in the targets' units) and `labels_changed`; and, if they hold
 * the target, `accuracy` and `exported_accuracy`, or `rmse` and `exported_rmse`. With the option
 * `learn`, each row is also predicted and then learnt, which adds `rows_learnt`, and
 * `learnt_max_error` from the same in double precision. With `interval`, it adds
 * `interval_max_error`; and with the target, `coverage` and `exported_coverage`. It fails with
 * SLIMELM_ELIMIT if the export scores much worse on them than the model. */
SLIMELM_API slimelm_status slimelm_export_describe(const slimelm_model *model, const char *path,
                                                   const slimelm_table *check,
                                                   const slimelm_options *options, char **json,
                                                   slimelm_error *err);

/* Verifies an image as a device would, and gives what `slimelm inspect --json` prints: `format`,
 * `version`, `precision`, `bytes`, `interface`, `inputs`, `outputs`, `stream`, `memory_bytes`, the
 * `functions` that it offers, and the macros that it `needs`. Free it with slimelm_free. An image
 * that a device would refuse gives SLIMELM_EMODEL. */
SLIMELM_API slimelm_status slimelm_image_describe(const void *image, size_t size, char **json,
                                                  slimelm_error *err);

/* The C header with which firmware runs any image. Free it with slimelm_free. */
SLIMELM_API slimelm_status slimelm_image_runtime(char **text, slimelm_error *err);

SLIMELM_END

#endif
