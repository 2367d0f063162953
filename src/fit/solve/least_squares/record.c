#include "fit/solve/least_squares/record.h"

#include "base/random.h"
#include "base/store.h"

#include <string.h>

/* An entry's errors are too large, and it is dropped, if its fit had less than this share of the
 * rows and too few for each node to have settled. */
static const double LEAST_SHARE_OF_ROWS = 0.5, SETTLED_ROWS_PER_NODE = 10;

static const double MOST_LACKING = 0.05; /* of the weight, in a fair record */

enum { MOST_ENTRIES = 2048, LEAST_ENTRIES = 128, MOST_NUMBERS = 200000 };

/* Errors and weights keep this many bits, and a score this many below the targets' spread. */
enum { KEPT_BITS = 6 };

void slm_record_free(slm_record *record)
{
    slm_data_free(&record->truth);
    *record = (slm_record){0};
}

static slimelm_status create(size_t entries, size_t classes, size_t outputs, slm_record *out,
                             slm_ctx *ctx)
{
    SLM_TRY(slm_data_create(entries, 0, classes, outputs, true, &out->truth, ctx));
    out->truth.x = NULL;
    SLM_NEW(ctx, &out->truth.memory, out->scores, slm_times(entries, outputs));
    SLM_NEW(ctx, &out->truth.memory, out->trained_on, entries);
    return SLIMELM_OK;
}

/* Adds entry `i` of `from` with another weight. They may be one record, if `i` is not behind. */
static void append(slm_record *to, const slm_record *from, size_t i, double weight)
{
    size_t at = to->truth.rows++, outputs = to->truth.outputs;
    if (to->truth.classes)
        to->truth.label[at] = from->truth.label[i];
    else
        memmove(to->truth.t + at * outputs, from->truth.t + i * outputs, outputs * sizeof(double));
    memmove(to->scores + at * outputs, from->scores + i * outputs, outputs * sizeof(double));
    to->truth.weight[at] = weight;
    to->trained_on[at] = from->trained_on[i];
    to->lacking += i < from->lacking;
}

/* The nearest multiple of a power of two that lies KEPT_BITS below `unit`. */
static double coarse(double value, double unit)
{
    if (!isnormal(unit))
        return 0;
    int shift = KEPT_BITS - 1 - ilogb(unit);
    return ldexp(round(ldexp(value, shift)), -shift);
}

static double spread_of(const slm_data *data, size_t output)
{
    double mean = 0, variance = 0, rows = (double)data->rows;
    for (size_t i = 0; i < data->rows; i++)
        mean += slm_target_value(data, i, output) / rows;
    for (size_t i = 0; i < data->rows; i++)
        variance += pow(slm_target_value(data, i, output) - mean, 2) / rows;
    return variance > 0 ? sqrt(variance) : fabs(mean);
}

/* Rounds the scores, and shifts each target with its score. The error is kept, but the true target,
 * which may be private, is not. */
static void round_entries(slm_record *r, size_t first)
{
    size_t outputs = r->truth.outputs;
    for (size_t o = 0; o < outputs; o++) {
        double unit = r->truth.classes ? 0.25 : spread_of(&r->truth, o);
        for (size_t at = first * outputs + o; at < r->truth.rows * outputs; at += outputs) {
            double error = r->truth.classes ? 0 : r->truth.t[at] - r->scores[at];
            r->scores[at] = coarse(r->scores[at], unit);
            if (!r->truth.classes)
                r->truth.t[at] = r->scores[at] + coarse(error, error);
        }
    }
}

/* Systematic resampling (Madow 1949): each entry is kept with a chance that follows its weight. */
static void thin(slm_record *r, size_t capacity, double rows)
{
    slm_record all = *r;
    slm_random random = slm_random_start(1, "record", (uint64_t)(rows * 1024));
    double step = slm_total_weight(&all.truth) / (double)capacity;
    double reached = slm_random_uniform(&random, 0, 1);
    r->truth.rows = r->lacking = 0;
    for (size_t i = 0; i < all.truth.rows; i++) {
        reached += all.truth.weight[i] / step;
        if (reached >= 1)
            append(r, &all, i, floor(reached) * step);
        reached -= floor(reached);
    }
}

slimelm_status slm_record_extend(const slm_record *earlier, const slm_data *held,
                                 const double *scores, slm_fit_size now, slm_record *out,
                                 bool *continued, slm_ctx *ctx)
{
    SLM_TRY(create(earlier->truth.rows + held->rows, held->classes, held->outputs, out, ctx));
    out->truth.rows = 0;
    if (held->class_weight)
        SLM_COPY(ctx, &out->truth.memory, out->truth.class_weight, held->class_weight,
                 held->classes);
    out->weight = now.weight;
    out->dependent = earlier->dependent;
    double least = fmin(LEAST_SHARE_OF_ROWS * now.rows, SETTLED_ROWS_PER_NODE * (double)now.nodes);
    for (size_t i = 0; i < earlier->truth.rows; i++)
        if (earlier->trained_on[i] >= least && earlier->truth.weight[i] > 0)
            append(out, earlier, i, earlier->truth.weight[i]);
    size_t first = out->truth.rows;
    *continued = first > 0;

    slm_record fresh = {.truth = *held, .scores = (double *)scores};
    SLM_NEW(ctx, &out->truth.memory, fresh.trained_on, held->rows);
    double stands_for = fmax((now.weight - earlier->weight) / slm_total_weight(held), 1);
    for (size_t i = 0; i < held->rows; i++) {
        double own = slm_weight(held, i) * stands_for;
        fresh.trained_on[i] = now.rows;
        if (isnormal(own))
            append(out, &fresh, i, coarse(own, own));
    }
    round_entries(out, first);
    size_t capacity = slm_max(slm_min(MOST_ENTRIES, MOST_NUMBERS / held->outputs), LEAST_ENTRIES);
    if (out->truth.rows > capacity)
        thin(out, capacity, now.rows);
    return SLIMELM_OK;
}

bool slm_record_is_fair(const slm_record *record)
{
    double lacking = 0;
    for (size_t i = 0; i < record->lacking; i++)
        lacking += record->truth.weight[i];
    return lacking <= MOST_LACKING * slm_total_weight(&record->truth);
}

void slm_record_discount(slm_record *record, double factor)
{
    for (size_t i = 0; i < record->truth.rows; i++)
        record->truth.weight[i] *= factor;
    record->weight *= factor;
}

slimelm_status slm_record_add_class(slm_record *record, const size_t *moved, slm_ctx *ctx)
{
    slm_data *truth = &record->truth;
    size_t classes = truth->classes;
    double *scores;
    SLM_NEW(ctx, &truth->memory, scores, slm_times(truth->rows, classes + 1));
    for (size_t i = 0; i < truth->rows; i++) {
        truth->label[i] = (int32_t)moved[truth->label[i]];
        for (size_t c = 0; c < classes; c++)
            scores[i * (classes + 1) + moved[c]] = record->scores[i * classes + c];
    }
    record->scores = scores;
    record->lacking = truth->rows;
    truth->outputs = truth->classes = classes + 1;
    return SLIMELM_OK;
}

json_t *slm_record_to_json(const slm_record *record)
{
    const slm_data *truth = &record->truth;
    json_t *object = json_pack("{sI sI sf}", "entries", (json_int_t)truth->rows, "lacking",
                               (json_int_t)record->lacking, "weight", record->weight);
    slm_json_set(&object, "dependent", json_boolean(record->dependent));
    slm_json_set(&object, "weights", slm_store_array(truth->weight, truth->rows));
    slm_json_set(&object, "trained_on", slm_store_array(record->trained_on, truth->rows));
    slm_json_set(&object, "scores", slm_store_array(record->scores, truth->rows * truth->outputs));
    slm_json_set(&object, "targets", slm_targets_to_json(truth));
    return object;
}

slimelm_status slm_record_from_json(const json_t *object, const slm_data *like, slm_record *out,
                                    slm_ctx *ctx)
{
    slm_data *truth = &out->truth;
    size_t entries;
    *truth = (slm_data){.classes = like->classes, .outputs = like->outputs};
    out->dependent = json_is_true(json_object_get(object, "dependent"));
    SLM_TRY(slm_load_count(object, "entries", INT32_MAX, &entries, ctx));
    SLM_TRY(slm_load_count(object, "lacking", entries, &out->lacking, ctx));
    SLM_TRY(slm_load_number(object, "weight", &out->weight, ctx));
    SLM_TRY(slm_load_array(object, "trained_on", entries, &truth->memory, &out->trained_on, ctx));
    SLM_TRY(slm_load_array(object, "scores", entries * truth->outputs, &truth->memory, &out->scores,
                           ctx));
    return slm_targets_from_json(object, "targets", "weights", entries, truth, ctx);
}

json_t *slm_targets_to_json(const slm_data *data)
{
    if (!data->classes)
        return slm_store_array(data->t, data->rows * data->outputs);
    SLM_ARENA(scratch);
    double *labels = slm_alloc(&scratch, data->rows, sizeof *labels);
    for (size_t i = 0; labels && i < data->rows; i++)
        labels[i] = data->label[i];
    return labels ? slm_store_array(labels, data->rows) : NULL;
}

slimelm_status slm_targets_from_json(const json_t *object, const char *targets, const char *weights,
                                     size_t rows, slm_data *data, slm_ctx *ctx)
{
    double *values;
    SLM_TRY(slm_load_array(object, weights, rows, &data->memory, &data->weight, ctx));
    SLM_TRY(slm_load_array(object, targets, rows * (data->classes ? 1 : data->outputs),
                           &data->memory, &values, ctx));
    if (data->classes)
        SLM_NEW(ctx, &data->memory, data->label, rows);
    else
        data->t = values;
    for (size_t i = 0; i < rows; i++) {
        if (data->weight[i] < 0)
            return slm_damaged(ctx, weights);
        if (data->classes && !(values[i] >= 0 && values[i] < (double)data->classes))
            return slm_damaged(ctx, targets);
        if (data->classes)
            data->label[i] = (int32_t)values[i];
    }
    data->rows = rows;
    return SLIMELM_OK;
}
