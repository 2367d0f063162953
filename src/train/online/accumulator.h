/* One pass over rows that come in batches. See <slimelm/online.h>. */
#ifndef SLM_TRAIN_ONLINE_ACCUMULATOR_H
#define SLM_TRAIN_ONLINE_ACCUMULATOR_H

#include "encode/summary.h"
#include "methods/bayes/passes.h"
#include "methods/least_squares/least_squares.h"
#include "train/train.h"

#include <slimelm/online.h>

typedef enum {
    SLM_STAGE_SUMMARY, /* of the columns, for the encoder */
    SLM_STAGE_SQUARES, /* least-squares statistics */
    SLM_STAGE_NEWTON,  /* one Newton pass of sbelm */
    SLM_STAGE_SAMPLE   /* a uniform sample for any method; it cannot be saved or merged */
} slm_stage;

struct slimelm_accumulator {
    slm_arena memory;
    slm_stage stage;
    const slm_method *method;
    slimelm_options *options; /* the training options as given */
    char *weights;            /* the name of the column of weights, or NULL */
    size_t weights_place;
    size_t rows; /* added in this pass */

    slm_summary summary; /* in the first pass; its outline stands for the encoder */
    slm_encoder encoder; /* in later passes */
    double *class_weight;
    slm_layer pool;
    slm_statistics statistics;
    slm_pass newton;
    slm_data sample; /* room for sample.rows, of which the first `rows` are filled */

    bool *strayed; /* for each input, whether the user has been told */
};

static inline void slm_accumulator_release(slimelm_accumulator **accumulator)
{
    slimelm_accumulator_free(*accumulator);
}

static inline const slm_encoder *slm_accumulator_encoder(const slimelm_accumulator *a)
{
    return a->stage == SLM_STAGE_SUMMARY ? &a->summary.outline : &a->encoder;
}

/* Whether the method and options need nothing but least-squares statistics. */
bool slm_streams(const slm_method *method, const slimelm_options *options);

/* Whether the model will keep its accumulator. */
static inline bool slm_is_updatable(const slm_method *method, const slimelm_options *options)
{
    return options->updatable || (method->least_squares && method->least_squares->online);
}

/* An empty first pass. */
slimelm_status slm_accumulator_start(const slimelm_table *table, const slm_roles *roles,
                                     const slimelm_options *options, slimelm_accumulator **out,
                                     slm_ctx *ctx);

/* The empty pass that follows a full first one. `rows` of `sample` are for drawing nodes. With a
 * `capacity` above 0 it is a sample of that many rows. */
slimelm_status slm_accumulator_second(const slimelm_accumulator *first, const slimelm_table *sample,
                                      slm_rows rows, size_t capacity, slimelm_accumulator **out,
                                      slm_ctx *ctx);

/* Gives a later pass that has its encoder and pool empty statistics. */
slimelm_status slm_accumulator_start_statistics(slimelm_accumulator *a, slm_ctx *ctx);

/* The rows of a table that have their targets and some weight, allocated in `arena`. */
slimelm_status slm_accumulator_rows(const slimelm_accumulator *a, const slimelm_table *table,
                                    slm_arena *arena, slm_rows *out, slm_ctx *ctx);

slimelm_status slm_accumulator_add(slimelm_accumulator *a, const slimelm_table *table,
                                   slm_rows rows, slm_ctx *ctx);

/* For rows that the first pass did not see, before adding them: adds their new classes, widens the
 * inputs' ranges, and notes an input that has strayed far from its scaling. */
slimelm_status slm_accumulator_follow(slimelm_accumulator *a, const slimelm_table *table,
                                      slm_rows rows, slm_ctx *ctx);

/* An updatable model may start from one class, except from a file, where that is a mistake. */
slimelm_status slm_accumulator_check_classes(const slimelm_accumulator *a, slm_ctx *ctx);

/* The model of a full last pass. */
slimelm_status slm_accumulator_model(const slimelm_accumulator *a, slimelm_model **out,
                                     slm_ctx *ctx);

/* After a full Newton pass: sets `next` to the empty pass that follows, or `out` to the model. */
slimelm_status slm_accumulator_step(const slimelm_accumulator *full, const slimelm_table *sample,
                                    slm_rows rows, slimelm_accumulator **next, slimelm_model **out,
                                    slm_ctx *ctx);

/* The column of weights in `table`, or SLM_NO_COLUMN. */
slimelm_status slm_accumulator_weights(const slimelm_accumulator *a, const slimelm_table *table,
                                       size_t *out, slm_ctx *ctx);

/* The setup is what accumulators must share to be merged. Both return NULL for want of memory. */
json_t *slm_accumulator_setup(const slimelm_accumulator *a);
json_t *slm_accumulator_to_json(const slimelm_accumulator *a);
slimelm_status slm_accumulator_load(const json_t *root, slimelm_accumulator **out, slm_ctx *ctx);
slimelm_status slm_accumulator_from_json(const char *json, size_t length, slimelm_accumulator **out,
                                         slm_ctx *ctx);

/* An accumulator with only its options, which come from slm_options_to_json. */
slimelm_status slm_accumulator_create(const json_t *options, slm_stage stage,
                                      slimelm_accumulator **out, slm_ctx *ctx);

/* Adds every row that is left in a stream, following the rows if the first pass has not seen them.
 */
struct slm_stream;
slimelm_status slm_accumulate_stream(slimelm_accumulator *a, struct slm_stream *stream, bool follow,
                                     slm_ctx *ctx);

#endif
