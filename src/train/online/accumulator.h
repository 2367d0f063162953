/* One pass over rows that come in batches. See <slimelm/online.h>. It sees summaries and encoded
 * rows; feed.h makes those from tables. */
#ifndef SLM_TRAIN_ONLINE_ACCUMULATOR_H
#define SLM_TRAIN_ONLINE_ACCUMULATOR_H

#include "fit/methods/bayes/passes.h"
#include "fit/methods/least_squares/least_squares.h"
#include "stage/encode/later_rows.h"
#include "train/spec.h"

#include <slimelm/online.h>

typedef enum {
    SLM_PHASE_SUMMARY, /* of the columns, for the encoder */
    SLM_PHASE_SQUARES, /* least-squares statistics */
    SLM_PHASE_NEWTON,  /* one Newton pass of sbelm */
    SLM_PHASE_SAMPLE   /* a uniform sample for any method; it cannot be saved or merged */
} slm_phase;

struct slimelm_accumulator {
    slm_arena memory;
    slm_phase phase;
    slimelm_options *options; /* the training options as given */
    slm_spec spec;            /* of those */
    char *weights;            /* the name of the column of weights, or NULL */
    size_t weights_place;
    double weight_factor; /* from slm_weight_factor, after the first pass; until then 1 */
    bool tied;   /* its rows must not be held out at random, so its models state no score */
    size_t rows; /* added in this pass */

    slm_summary summary; /* in the first pass; its outline stands for the encoder */
    slm_encoder encoder; /* in later passes */
    double *class_weight;
    slm_layer pool;
    slm_statistics statistics;
    slm_pass newton;
    slm_data sample; /* room for sample.rows, of which the first `rows` are filled */

    /* A first pass that `surveys` takes wild cells as they are. If it finds that some must not be,
     * it is made again. That pass and those after it have limits: the inputs', then the targets'.
     */
    bool surveys;
    slm_survey survey;
    slm_tame_limits *limits;

    size_t wild_notes; /* given so far */
    bool *strayed;     /* for each input, whether the user has been told */
};

static inline void slm_accumulator_release(slimelm_accumulator **accumulator)
{
    slimelm_accumulator_free(*accumulator);
}

static inline const slm_encoder *slm_accumulator_encoder(const slimelm_accumulator *a)
{
    return a->phase == SLM_PHASE_SUMMARY ? &a->summary.outline : &a->encoder;
}

static inline size_t slm_accumulator_columns(const slimelm_accumulator *a)
{
    return slm_accumulator_encoder(a)->input_count + slm_accumulator_encoder(a)->target_count;
}

/* An accumulator with only its options, which come from slm_options_to_json. */
slimelm_status slm_accumulator_create(const json_t *options, slm_phase phase,
                                      slimelm_accumulator **out, slm_ctx *ctx);

/* The same from options, for rows that have these roles. */
slimelm_status slm_accumulator_for_table(const slimelm_options *options, const slimelm_table *table,
                                         const slm_roles *roles, slm_phase phase,
                                         slimelm_accumulator **out, slm_ctx *ctx);

/* Judges the wild cells of a full first pass that surveys. Sets `out` to the empty pass that must
 * take its place, or leaves it NULL if its summary holds. */
slimelm_status slm_accumulator_judge(const slimelm_accumulator *first, slimelm_accumulator **out,
                                     slm_ctx *ctx);

/* The empty pass that follows a full first one, with its encoder. With a `capacity` above 0 it is a
 * sample of that many rows. Otherwise slm_accumulator_draw must follow. */
slimelm_status slm_accumulator_second(const slimelm_accumulator *first, size_t capacity,
                                      slimelm_accumulator **out, slm_ctx *ctx);

/* Gives a second pass its pool of nodes, which may be drawn from the rows of `sample`. */
slimelm_status slm_accumulator_draw(slimelm_accumulator *a, const slm_summary *summary,
                                    const slm_data *sample, slm_ctx *ctx);

/* Gives a later pass that has its encoder and pool empty statistics. */
slimelm_status slm_accumulator_start_statistics(slimelm_accumulator *a, slm_ctx *ctx);

/* Adds encoded rows to a later pass. */
slimelm_status slm_accumulator_add(slimelm_accumulator *a, const slm_data *data, slm_ctx *ctx);

/* An updatable model may start from one class, except from a file, where that is a mistake. */
slimelm_status slm_accumulator_check_classes(const slimelm_accumulator *a, slm_ctx *ctx);

/* For rows that the first pass did not see, before adding them: adds their new classes, widens the
 * inputs' ranges, scales an input that was constant until now, and notes one that has strayed far
 * from its scaling. `seen` is their summary. */
slimelm_status slm_accumulator_follow(slimelm_accumulator *a, const slm_summary *seen,
                                      slm_ctx *ctx);

/* The model of a full last pass. */
slimelm_status slm_accumulator_model(const slimelm_accumulator *a, slimelm_model **out,
                                     slm_ctx *ctx);

/* After a full Newton pass: sets `next` to the empty pass that follows, or `out` to the model,
 * whose inputs are ranked on `sample`. */
slimelm_status slm_accumulator_step(const slimelm_accumulator *full, const slm_data *sample,
                                    slimelm_accumulator **next, slimelm_model **out, slm_ctx *ctx);

/* The setup is what accumulators must share to be merged. Both return NULL for want of memory. */
json_t *slm_accumulator_setup(const slimelm_accumulator *a);
json_t *slm_accumulator_to_json(const slimelm_accumulator *a);

slimelm_status slm_accumulator_load(const json_t *root, slimelm_accumulator **out, slm_ctx *ctx);
slimelm_status slm_accumulator_from_json(const char *json, size_t length, slimelm_accumulator **out,
                                         slm_ctx *ctx);

#endif
