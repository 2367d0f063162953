/* A model's size is the bytes of its int8 export, and one more for every eight instructions that a
 * Cortex-M0 takes. With L the expected log loss or relative RMSE, a model of n numbers costs
 *
 *   L^power / power + price ln(size) + crowding n / (independent rows x scores).
 *
 * A power of 0 would value relative gains alike at any loss, and 1 absolute ones. The last term is
 * not for linear models. It is there because a student with as many numbers as there are rows gets
 * closer to the committee mostly by copying its errors; for regression it is scaled by L^1.5. All
 * three constants are tuned. */
#include "fit/auto/cost.h"

#include "compile/cost.h"
#include "fit/budget.h"

/* Past this, gains are more certain, and the price falls, to a sixth at least. */
#define MANY_ROWS 7000

/* What every model has: its interface and its head's biases. */
#define BASE_SIZE 24

/* An input is also a sensor that someone must fit. Tuned. */
#define SENSOR_BYTES 6

/* The share of the rules that a row reaches. */
#define RULES_REACHED 0.25

/* A coordinate of a Gaussian's centre counts for this share of its instructions. Tuned. */
#define COORDINATE_SHARE 0.375

/* What a byte and an instruction each add to the size. A budget says which of the two matters. */
static slm_cost exchange_rates(const slimelm_options *options)
{
    bool bytes = SLM_GIVEN(options, max_bytes) || SLM_GIVEN(options, max_flash);
    return SLM_GIVEN(options, max_instructions) ? (slm_cost){bytes ? 1 : 0.1, 1}
           : SLM_GIVEN(options, max_bytes)      ? (slm_cost){1, 1.0 / 64}
                                                : (slm_cost){1, 1.0 / 8};
}

/* A call and an item of a row of compile/prices.def, on a Cortex-M0. It is rounded, so that a small
 * change of a price changes no model. */
static double instructions(slm_work work)
{
    work.calls = work.items = 1;
    return round(slm_work_cost(work, SLM_CORTEX_M0).instructions);
}

#define INSTRUCTIONS(row) instructions((slm_work){.name = "" row})

double slm_log_instructions(void)
{
    return INSTRUCTIONS("straight log_q");
}

/* Bytes are those of the constants in the size layout, and instructions those of straight code. */
slimelm_status slm_sizes_create(const slm_dataset *dataset, slm_arena *arena, slm_sizes *out,
                                slm_ctx *ctx)
{
    double scores = (double)dataset->scores - (dataset->loss == SLM_LOSS_SOFTMAX);
    slm_cost rates = exchange_rates(dataset->options);
    double byte = rates.flash, time = rates.instructions;
    double term = INSTRUCTIONS("straight term_q") + INSTRUCTIONS("straight spilt term_q");
    double curve = INSTRUCTIONS("straight sum_q") + INSTRUCTIONS("straight softclip_nodes_q");
    double test = INSTRUCTIONS("straight test_q") + INSTRUCTIONS("straight wrapped test_q");
    double coordinate =
        slm_work_cost((slm_work){"gaussian_nodes_q", .terms = 1}, SLM_CORTEX_M0).instructions;
    *out = (slm_sizes){
        .weight = byte + term * time,
        .node = (3 + scores) * byte + (curve + term * scores) * time,
        .gaussian = (3 + scores) * byte + (INSTRUCTIONS("gaussian_nodes_q") + term * scores) * time,
        .coordinate = byte + round(COORDINATE_SHARE * coordinate) * time,
        .rule = (4 + scores) * byte +
                RULES_REACHED * (test + INSTRUCTIONS("straight effect_q") * scores) * time,
        .byte = byte};
    SLM_NEW(ctx, arena, out->feature, dataset->data.features);
    for (size_t j = 0; j < dataset->encoder.input_count; j++) {
        const slm_input *input = &dataset->encoder.inputs[j];
        double levels = (double)input->category_count;
        slm_cost own = input->log                        ? (slm_cost){11, slm_log_instructions()}
                       : input->kind == SLM_INPUT_NUMBER ? (slm_cost){5, INSTRUCTIONS("numbers_q")}
                       : input->values ? (slm_cost){2 + 2 * levels, INSTRUCTIONS("codes_q")}
                                       : (slm_cost){2 + levels, INSTRUCTIONS("categories_q")};
        double size = (own.flash + SENSOR_BYTES) * byte + own.instructions * time;
        for (size_t f = input->feature; f < input->feature + input->width; f++)
            out->feature[f] = size / sqrt((double)input->width); /* its features share it */
    }
    return SLIMELM_OK;
}

double slm_node_size(const slm_net *net, size_t node, const slm_sizes *sizes)
{
    const float *w = slm_net_sum(net, node);
    double d = (double)net->features, used = 0;
    if (!w)
        return sizes->gaussian + d * sizes->coordinate;
    for (size_t f = 1; f <= net->features; f++)
        used += w[f] != 0;
    double marks = fmin(fmin(d / 8, d - used), used); /* a mask, the zeros themselves, or indices */
    return sizes->node + used * sizes->weight + marks * sizes->byte;
}

double slm_net_size(const slm_net *net, const slm_sizes *sizes, const double *feature,
                    size_t *readers)
{
    double size = BASE_SIZE + (double)net->rules * sizes->rule;
    slm_net_count_readers(net, readers);
    for (size_t f = 0; f < net->features; f++)
        size +=
            readers[f] ? feature[f] + (net->direct ? (double)net->scores * sizes->weight : 0) : 0;
    for (size_t j = 0; j < net->nodes; j++)
        size += slm_node_size(net, j, sizes);
    return size;
}

typedef struct {
    double power, price, crowding;
} terms;

static terms terms_for(const slm_dataset *dataset, double loss)
{
    terms t =
        slm_dataset_regresses(dataset) ? (terms){0.7, 0.008, 0.08} : (terms){0.4, 0.015, 0.012};
    t.price *=
        fmax(fmin(MANY_ROWS / dataset->evidence, 1), 1.0 / 6) / sqrt(fmax(dataset->effort, 1));
    if (slm_has_budget(dataset->options)) /* the most accurate model that fits is wanted */
        t.price /= 20;
    if (slm_dataset_regresses(dataset)) /* the committee errs in proportion to the noise */
        t.crowding *= pow(loss, 1.5);
    t.crowding /= dataset->evidence * (double)dataset->scores;
    return t;
}

static double labels_of(const slm_dataset *dataset)
{
    return dataset->loss == SLM_LOSS_SOFTMAX ? 1 : (double)dataset->scores;
}

double slm_reported_loss(const slm_dataset *dataset, double row_loss)
{
    row_loss /= labels_of(dataset);
    return slm_dataset_regresses(dataset) ? sqrt(2 * row_loss) : row_loss;
}

double slm_row_loss(const slm_dataset *dataset, double reported)
{
    return labels_of(dataset) *
           (slm_dataset_regresses(dataset) ? reported * reported / 2 : reported);
}

double slm_model_cost(const slm_dataset *dataset, double loss, double size, size_t flexible)
{
    terms t = terms_for(dataset, loss);
    return pow(loss + SLM_LOSS_FLOOR, t.power) / t.power + t.price * log(size) +
           t.crowding * (double)flexible;
}

double slm_size_price(const slm_dataset *dataset, double loss, double size, bool flexible)
{
    terms t = terms_for(dataset, loss);
    /* A number is about three units of size. */
    double price = (t.price / size + (flexible ? t.crowding / 3 : 0)) *
                   pow(loss + SLM_LOSS_FLOOR, 1 - t.power) * labels_of(dataset);
    return slm_dataset_regresses(dataset) ? price * loss : price;
}
