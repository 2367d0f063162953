/* The options. One line in a file under options/ gives an option its field, its parsing, its help
 * and its place in the command, the man page and the completions:
 *
 *   OPTION(field, "name", TYPE, "ARGUMENT", default, least, most, "help")
 *
 * A CHOICE's argument is "a|b|c", and its field is the index of the word. */
#ifndef SLM_BASE_OPTION_VALUES_H
#define SLM_BASE_OPTION_VALUES_H

#include "base/bounds.h"

#include <slimelm/options.h>
#include <stdbool.h>

typedef bool slm_option_FLAG;
typedef size_t slm_option_COUNT;
typedef size_t slm_option_BYTES; /* a count that may end in K, M or G (powers of 1024) */
typedef double slm_option_REAL;
typedef int slm_option_CHOICE;
typedef const char *slm_option_TEXT;

enum {
#define OPTION(field, ...) SLM_OPTION_##field,
#include "base/options/all.def"
#undef OPTION
    SLM_OPTIONS
};

/* Written as {SLM_OPT(nodes), SLM_OPT(keep)}. */
typedef bool slm_option_set[SLM_OPTIONS];
#define SLM_OPT(field) [SLM_OPTION_##field] = true

/* Whether the user gave an option. */
#define SLM_GIVEN(options, field) ((options)->given[SLM_OPTION_##field])

/* A copy by value borrows the strings. */
struct slimelm_options { /* NOLINT(clang-analyzer-optin.performance.Padding) */
#define OPTION(field, name, type, ...) slm_option_##type field;
#include "base/options/all.def"
#undef OPTION
    slm_option_set given;
    slimelm_progress_fn *on_progress;
    slimelm_note_fn *on_note;
    void *progress_user, *note_user;
    const struct slm_trained_columns *trained_columns; /* of the model that files are read for */
};

/* What a model answers, in the order of --task. Only the option can be SLM_TASK_GUESS. */
typedef enum {
    SLM_TASK_GUESS = -1,
    SLM_TASK_CLASSIFICATION,
    SLM_TASK_REGRESSION,
    SLM_TASK_MULTILABEL,
    SLM_TASK_ANOMALY,
    SLM_TASKS
} slm_task;
extern const char *const slm_task_names[SLM_TASKS];

/* The words of the choices that several folders read. */
enum { SLM_SCALE_MINMAX, SLM_SCALE_STANDARD, SLM_SCALE_NONE };
enum { SLM_DRAW_UNIFORM, SLM_DRAW_PAIRS };
enum { SLM_SOLVER_MACKAY, SLM_SOLVER_FAST };
enum { SLM_FRONT_KERNELS, SLM_FRONT_SPECTRUM };
enum { SLM_DOUBLE, SLM_FLOAT, SLM_INT16, SLM_INT8, SLM_PRECISIONS };

extern const char *const slm_precision_names[SLM_PRECISIONS];

extern const slimelm_options slm_default_options;

#endif
