/* A model is a chain: front, encoder, nodes, head, and stages beside and after those. Every model
 * has the middle three. Each of the others is optional, and is known to the rest of the library by
 * its row in stages.def. The model points to it, or holds NULL. It lives in the model's arena, and
 * is copied by being saved and loaded. */
#ifndef SLM_STAGE_STAGE_H
#define SLM_STAGE_STAGE_H

#include "base/json.h"
#include "data/table/table.h"

#include <slimelm/model.h>

struct slm_array;
struct slm_checked;
struct slm_outcomes;
struct slm_program;
struct slm_routine;

/* Rows on their way through a stage. Arrays are row by row. */
typedef struct {
    const slimelm_table *table;
    slm_rows rows;
    const double *in; /* the last stage's values for every row of the table; NULL for a front */
    double *out;      /* this stage's values for `rows`, */
    size_t width;     /* and how many a row has */
} slm_flow;

/* Only the first three are needed. All but `load` are called only if the model has the stage. */
typedef struct {
    const char *name;
    /* Returns NULL if there is no memory. */
    json_t *(*save)(const slimelm_model *model);
    /* Sets the model's pointer, and checks every size and index against the model. */
    slimelm_status (*load)(const json_t *object, slimelm_model *model, slm_ctx *ctx);
    /* For what is not in the arena. The stage may be half loaded. */
    void (*free)(slimelm_model *model);

    /* Adds keys to what `inspect --json` prints. */
    void (*describe)(const slimelm_model *model, json_t **summary);
    /* These two add keys to what `eval --json` prints. The first is called for each table, and
     * keeps its `sums`, which start as NULL, in `arena`. `weight` is that of all their outcomes. */
    slimelm_status (*gather)(const slimelm_model *model, const slimelm_table *table,
                             const struct slm_outcomes *outcomes, slm_arena *arena, void **sums,
                             slm_ctx *ctx);
    slimelm_status (*evaluate)(const slimelm_model *model, void *sums, double weight,
                               json_t **metrics, slm_ctx *ctx);
    /* Replaces the scores that it states by those of these outcomes. */
    slimelm_status (*restate)(slimelm_model *model, const slimelm_table *table,
                              const struct slm_outcomes *outcomes, slm_ctx *ctx);
    /* How many numbers it adds to those that a prediction reads. */
    size_t (*numbers)(const slimelm_model *model);

    /* The bytes that `run` carries from row to row. They are zero when a recording starts, and it
     * gets that recording's rows in order. With no state, it gets any rows. */
    size_t (*state_size)(const slimelm_model *model);
    slimelm_status (*run)(const slimelm_model *model, const slm_flow *flow, void *state,
                          slm_ctx *ctx);
    /* A front's: divides a share of one of the encoder's inputs among the channels that it reads,
     * and adds those parts to `channels`. */
    void (*credit)(const slimelm_model *model, size_t input, double share, double *channels);
    /* For a front that, with events, has a gate and spreads its work over several pushes: the
     * samples by which its answer then follows the window. */
    size_t (*delay)(const slimelm_model *model);
    /* For a front whose errors depend on the samples since its start: gives each row a factor for
     * each target's interval, and adds the call that multiplies PREFIX_interval's `widths` by them.
     * That routine then takes the stream. */
    slimelm_status (*widen)(const slimelm_model *model, const slm_flow *flow, slm_ctx *ctx);
    slimelm_status (*lower_widening)(struct slm_program *program, struct slm_routine *interval,
                                     const struct slm_array *widths, slm_ctx *ctx);
    /* For a front that remembers more than a window: the samples for which its state stays spoilt
     * after a channel has failed, or INT32_MAX if that lasts until it is reset. */
    int32_t (*recovery)(const slimelm_model *model);
    /* Stands in for a head that has no weights. `x` is features x rows, and `work` has room for
     * two rows' features. */
    void (*answer)(const slimelm_model *model, const double *x, size_t rows, double *work,
                   double *out);

    /* These add its arrays and routines to what a device runs. A front's `lower_front` comes before
     * the encoder (see compile/stream.h), and every `lower` after the head. */
    slimelm_status (*lower_front)(struct slm_program *program, slm_ctx *ctx);
    slimelm_status (*lower)(struct slm_program *program, slm_ctx *ctx);
    /* For a stage that measures distances between features: the one that integers must resolve. */
    double (*radius)(const slimelm_model *model);
    /* Runs its routines on made-up inputs of the encoder, and sets `fault` if the program's
     * precision cannot hold the stage. */
    slimelm_status (*try_rows)(const struct slm_program *program, const double *raw, size_t rows,
                               const char **fault, slm_ctx *ctx);
    /* Runs them on real rows, and adds keys to what `export --check` gives. */
    slimelm_status (*check)(const struct slm_checked *checked, json_t **summary, slm_ctx *ctx);

    /* These come just before the model drops the nodes, or the features, where `keep` is false. */
    void (*keep_nodes)(slimelm_model *model, const bool *keep);
    void (*keep_features)(slimelm_model *model, const bool *keep);
    bool reads_nodes, reads_features; /* all of them, so that none is dropped as unused */
    bool flags_outside;               /* rows outside training are its job, and are not refused */
} slm_stage;

#define STAGE(name, type) extern const slm_stage slm_stage_##name;
#include "stage/stages.def"

enum { SLM_MOST_CARRIED = 4 }; /* stages with state, in one model */

/* The stages' state, where a recording comes as one table after another. Each of those points to
 * it, and says whether it continues the last. Zero is empty. */
typedef struct slm_carry {
    slm_arena memory;
    size_t table; /* its owner adds 1 before each table is used */
    struct slm_carried {
        const slm_stage *stage;
        size_t table;         /* the last that it ran on, */
        char *before, *after; /* and its state at the two ends of that */
    } stages[SLM_MOST_CARRIED];
    /* For each channel, or NULL: its range in the file so far, and whether it was noted to fail. */
    struct slm_range_survey *ranges;
    bool *noted_failing;
} slm_carry;

static inline void slm_carry_free(slm_carry *carry)
{
    slm_arena_free(&carry->memory);
}

/* Calls `run`, and sees to the state: a stage that has any runs through the whole table, one
 * unbroken stretch of a recording at a time, and the rows that were asked for are picked out. */
slimelm_status slm_run_stage(const slm_stage *stage, const slimelm_model *model,
                             const slm_flow *flow, slm_ctx *ctx);

#endif
