/* Training from a file of any size. One that ends within the first batch is an ordinary table.
 * Otherwise a first pass fits the encoder (from a pipe, the first batch must), and a second gathers
 * least-squares statistics or, for any other method, as large a sample as the memory allows. */
#include "base/linalg/blas.h"
#include "data/recordings/folders.h"
#include "data/roles/roles.h"
#include "data/split/ties.h"
#include "train/online/feed.h"
#include "train/scores.h"

#include <slimelm/train.h>
#include <slimelm/window.h>

/* The rows that a method can hold: their cells, a few copies of their features, and two of H. */
static size_t rows_in_memory(size_t columns, size_t features, const slimelm_options *options,
                             const slm_ctx *ctx)
{
    double nodes = (double)(SLM_GIVEN(options, nodes) ? options->nodes : 200);
    double each = SLM_CELL_BYTES * (double)columns + 24 * (double)features + 16 * nodes + 64;
    return slm_max((size_t)(slm_spare_memory(ctx) / each), 256);
}

/* A guess of classes from the first rows' whole numbers must hold for the rest. */
static slimelm_status check_guess(const slimelm_accumulator *a, const slimelm_options *options,
                                  bool were_numbers, slm_ctx *ctx)
{
    const slm_encoder *encoder = &a->encoder;
    if (options->task != SLM_TASK_GUESS || options->categorical || !were_numbers)
        return SLIMELM_OK;
    bool holds = encoder->class_count <= SLM_MOST_GUESSED_CLASSES;
    double value;
    for (size_t c = 0; holds && c < encoder->class_count; c++)
        holds = slm_label_number(encoder->classes[c], &value) && value == floor(value);
    return holds ? SLIMELM_OK
                 : slm_fail(ctx, SLIMELM_EDATA,
                            "the target '%s' looks like classes in the first rows, but not in "
                            "later ones; give --task",
                            encoder->targets[0].name);
}

typedef struct {
    slm_stream *stream;
    slimelm_table *first; /* batch */
    slm_roles roles;
    slimelm_accumulator *summary, *second;
} job;

static void job_free(job *j)
{
    slm_stream_close(j->stream);
    slimelm_table_free(j->first);
    slm_roles_free(&j->roles);
    slimelm_accumulator_free(j->summary);
    slimelm_accumulator_free(j->second);
}

static size_t count_features(const slm_summary *summary)
{
    size_t features = 0;
    for (size_t i = 0; i < summary->outline.input_count; i++)
        features += slm_min(slm_max(summary->columns[i].tally_count, 1), 256);
    return features;
}

static slimelm_status start_again(job *j, const char *path, const slm_ctx *ctx)
{
    slm_ctx quiet = *ctx;
    quiet.quiet = true; /* the reader's notes have been given */
    slm_stream_close(j->stream);
    j->stream = NULL;
    return slm_stream_open(path, &j->stream, &quiet);
}

/* Ends the first pass, and makes it again if wild cells spoilt it. `first` is narrowed to match. */
static slimelm_status scan_file(job *j, const char *path, slm_batch_rows *first, slm_ctx *ctx)
{
    SLM_TRY(slm_feed_stream(j->summary, j->stream, false, ctx));
    SLM_TRY(slm_accumulator_judge(j->summary, &j->second, ctx));
    if (!j->second)
        return SLIMELM_OK;
    slimelm_accumulator_free(j->summary);
    j->summary = j->second;
    j->second = NULL;
    SLM_TRY(start_again(j, path, ctx));
    SLM_TRY(slm_feed_stream(j->summary, j->stream, false, ctx));
    SLM_TRY(slm_feed_select(j->summary, j->first, &j->roles.memory, first, ctx));
    return slm_feed_limit(j->summary, &j->roles.memory, first, ctx);
}

static slimelm_status train_in_passes(job *j, const char *path, const slm_spec *spec,
                                      slimelm_model **out, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    bool twice = slm_stream_is_rereadable(j->stream);
    if (!twice && options->class_weight)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--class-weight must count the classes first, so rows that do not fit in "
                        "memory must come from a file, not a pipe");
    SLM_TRY((twice ? slm_assign_surveyed_roles : slm_assign_first_roles)(j->first, options,
                                                                         &j->roles, ctx));
    SLM_TRY(slm_obey_ties_in_batch(j->first, options, &j->roles, ctx));
    bool were_numbers = j->roles.task == SLM_TASK_CLASSIFICATION &&
                        slm_column_content(j->first, j->roles.targets[0]) == SLM_NUMBERS;
    SLM_TRY(slm_feed_start(j->first, &j->roles, options, twice, &j->summary, ctx));
    slm_batch_rows first = slm_batch_of_roles(j->first, &j->roles);
    SLM_TRY(slm_feed(j->summary, first, false, ctx));
    if (twice)
        SLM_TRY(scan_file(j, path, &first, ctx));
    else
        slm_note(ctx,
                 "a pipe is read once, so its first %zu rows fix the scaling and the categories",
                 j->roles.rows.count);

    size_t capacity = spec->needs == SLM_NEEDS_SUMS
                          ? 0
                          : rows_in_memory(slm_table_columns(j->first),
                                           count_features(&j->summary->summary), options, ctx);
    SLM_TRY(slm_feed_second(j->summary, first, capacity, &j->second, ctx));
    if (!twice)
        SLM_TRY(slm_feed(j->second, first, false, ctx));
    slimelm_table_free(j->first);
    j->first = NULL;
    if (twice)
        SLM_TRY(start_again(j, path, ctx));
    SLM_TRY(slm_feed_stream(j->second, j->stream, !twice, ctx));
    SLM_TRY(check_guess(j->second, options, were_numbers, ctx));
    SLM_TRY(slm_accumulator_check_classes(j->second, ctx));
    return slm_accumulator_model(j->second, out, ctx);
}

slimelm_status slimelm_train_file(const char *path, const slimelm_options *options,
                                  slimelm_model **out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!path || !out)
        return slm_fail(ctx, SLIMELM_EINVAL, "the path and the output must not be NULL");
    SLM_HOLD_BLAS();
    options = ctx->call->options;
    slm_spec spec;
    SLM_SCOPED(job, j, job_free);
    SLM_TRY(slm_spec_create(options, SLM_TO_TRAIN, &spec, ctx));
    if (spec.needs == SLM_NEEDS_ALL_ROWS || slm_is_folder(path)) {
        SLM_TRY(slimelm_table_read_files(NULL, &path, 1, options, &j.first, err));
        return slimelm_train(j.first, options, out, err);
    }
    SLM_TRY(slm_stream_open(path, &j.stream, ctx));
    size_t columns = slm_stream_columns(j.stream);
    size_t rows = spec.needs == SLM_NEEDS_SUMS ? slm_rows_in_batch(j.stream, 72e6, ctx)
                                               : rows_in_memory(columns, columns, options, ctx);
    SLM_TRY(slm_stream_next(j.stream, rows, &j.first, ctx));
    if (!slm_stream_ended(j.stream)) {
        SLM_SCOPED(slimelm_model *, model, slm_model_release);
        SLM_TRY(train_in_passes(&j, path, &spec, &model, ctx));
        SLM_TRY(slm_score_validation_file(model, ctx));
        *out = model;
        model = NULL;
        return SLIMELM_OK;
    }
    slm_stream_close(j.stream);
    j.stream = NULL;
    return slimelm_train(j.first, options, out, err);
}
