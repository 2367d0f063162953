/* Choosing a few features by their fit to the labels overfits: among thousands, some fit a few
 * hundred windows by chance. So a teacher on the whole pool first labels the real windows and
 * made-up ones, and features are chosen to follow its scores. Each fold does all of that afresh;
 * only the pool, which sees no label, is shared.
 *
 * If a sensor may turn, the teacher learns from remounted copies of the recorded windows, with
 * their true labels. It would otherwise lean on the direction of gravity, and teach the same. */
#include "fit/window/search.h"

#include "base/parallel.h"
#include "fit/interface.h"
#include "fit/window/roles.h"
#include "fit/window/unlabelled.h"
#include "model/predict.h"
#include "stage/encode/data.h"

/* The teacher's time grows as the cube of the recorded examples. Long windows get fewer of each
 * kind, so that their samples stay within MOST_VALUES. */
enum { MOST_RECORDED = 2000, RECORDED_FOR_TRIAL = 500, MOST_VALUES = 30000000 };

/* There are at least so many remounted copies. Made-up windows bring all to ENOUGH_WINDOWS. */
enum {
    FEWEST_REMOUNTED = 300,
    FEWEST_MADE_UP = 1000,
    ENOUGH_WINDOWS = 2500,
    MADE_UP_FOR_TRIAL = 200
};

enum { PARTS = 5, ROWS_FOR_RIDGE = 300 };

/* docs/benchmarks/signals.md says how the rest were settled. A feature is held within this many
 * standard deviations. A class needs no more; a quantity goes further. */
#define CLASS_REACH 3.0
#define QUANTITY_REACH 4.5

/* The teacher's ridge is the least times a power of 4. Both are shares of a feature's variance. */
enum { RIDGES = 7 };
#define LEAST_RIDGE 0.015
#define SELECTION_RIDGE 0.008

#define PARENTS_PART 0.5 /* in the scores of steady_scores */

/* A feature must gain twice as much for this many bytes, or instructions for each sample. */
#define USUAL_BYTES 200.0
#define USUAL_INSTRUCTIONS 60.0

/* A model of events answers far more often, and a detector has no labels to say that a dear feature
 * pays. */
#define SCARCE_INSTRUCTIONS 22.0

/* A band's price includes the code of all bands, where that is over this share of --max-flash. */
#define DEAR_CODE 0.125

/* To be read, another channel must explain CHANNEL_GAIN + CHANCE_GAIN / rows of the variance.
 * Chance alone explains 1 / rows. */
#define CHANNEL_GAIN 0.002
#define CHANCE_GAIN 0.2

void slm_window_search_free(slm_window_search *s)
{
    for (size_t f = 0; s->choices && f <= s->folds.count; f++) {
        slm_pool_teacher_free(&s->choices[f].teacher);
        slm_ranking_free(&s->choices[f].ranking);
    }
    slm_window_free(&s->window);
    slm_encoder_free(&s->encoder);
    slm_data_free(&s->data);
    slm_data_free(&s->held);
    slm_folds_free(&s->folds);
    slm_pool_free(&s->pool);
    slm_responses_free(&s->responses);
    slm_arena_free(&s->memory);
}

/* The most rows of any class such that, with all those of smaller classes, there are `most`. */
static size_t class_quota(const size_t *sizes, size_t classes, size_t most)
{
    for (size_t quota = most;; quota--) {
        size_t total = 0;
        for (size_t c = 0; c < classes; c++)
            total += slm_min(sizes[c], quota);
        if (total <= most || quota == 2)
            return quota;
    }
}

/* Takes the recorded examples evenly through time. Large classes are thinned first, and weights
 * make up for that. */
static slimelm_status thin(slm_window_search *s, const slm_data *all, slm_rows rows, size_t most,
                           slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t classes = slm_max(all->classes, 1), *sizes, *seen, *index, *in_table, count = 0;
    SLM_NEW(ctx, &scratch, sizes, classes);
    SLM_NEW(ctx, &scratch, seen, classes);
    SLM_NEW(ctx, &scratch, index, all->rows);
    for (size_t i = 0; i < all->rows; i++)
        sizes[all->classes ? all->label[i] : 0]++;
    size_t quota = class_quota(sizes, classes, most);
    for (size_t i = 0; i < all->rows; i++) {
        size_t c = all->classes ? (size_t)all->label[i] : 0;
        if (seen[c]++ * quota % sizes[c] < quota)
            index[count++] = i;
    }
    SLM_TRY(slm_data_subset(all, (slm_rows){index, 0, count}, &s->data, ctx));
    SLM_NEW(ctx, &s->memory, in_table, count);
    SLM_NEW(ctx, &s->data.memory, s->data.weight, count);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        size_t size = sizes[all->classes ? all->label[index[i]] : 0];
        in_table[i] = slm_row(rows, index[i]);
        total += s->data.weight[i] =
            slm_weight(all, index[i]) * (double)size / (double)slm_min(size, quota);
    }
    for (size_t i = 0; i < count; i++)
        s->data.weight[i] *= (double)count / total;
    s->rows = (slm_rows){in_table, 0, count};
    return SLIMELM_OK;
}

static slimelm_status read_targets(slm_window_search *s, const slimelm_table *table,
                                   const slm_roles *roles, slm_rows rows, size_t most, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, all, slm_data_free);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(slm_encoder_fit(table, roles, rows, SLM_SCALE_STANDARD, true, &s->encoder, &quiet));
    SLM_TRY(slm_encode(&s->encoder, table, rows, roles->weights, &all, &quiet));
    SLM_TRY(slm_mark_origins(table, roles, rows, &s->encoder, &all, ctx));
    if (s->options->class_weight && all.classes)
        SLM_TRY(slm_balance_classes(&all, ctx));
    return thin(s, &all, rows, most, ctx);
}

static slimelm_status make_folds(slm_window_search *s, slm_ctx *ctx)
{
    slm_split_plan plan = {.parts = PARTS, .seed = s->options->seed};
    SLM_TRY(slm_folds_create(&s->data, plan, &s->folds, ctx));
    SLM_NEW(ctx, &s->memory, s->choices, s->folds.count + 1);
    return slm_data_subset(&s->data, s->folds.held, &s->held, ctx);
}

/* Whether windows mostly follow one another in their recordings, and so start anywhere. */
static bool slides(const slm_windows *windows, size_t rows)
{
    size_t followers = 0;
    for (size_t i = 1; windows->stretch && i < rows; i++)
        followers += windows->stretch[i] == windows->stretch[i - 1];
    return 2 * followers > rows;
}

static slimelm_status compute_pool(slm_window_search *s, const slimelm_table *table, size_t made_up,
                                   slm_ctx *ctx)
{
    SLM_SCOPED(slm_window_set, examples, slm_window_set_free);
    slm_variations variations = {.mounts = &s->mounts,
                                 .rounds = s->rounds,
                                 .count = made_up,
                                 .part = s->folds.split.part,
                                 .sliding =
                                     slides(slm_table_windows(table), slimelm_table_rows(table)),
                                 .seed = s->options->seed};
    SLM_TRY(slm_window_set_create(&s->window, table, s->rows, variations, &examples, ctx));
    SLM_COPY(ctx, &s->memory, s->parents, examples.parents, examples.count);
    SLM_TRY(slm_draw_features(&examples, s->options->seed, &s->pool, ctx));
    if (s->task == SLM_TASK_REGRESSION)
        SLM_TRY(slm_add_latest_samples(&examples, &s->pool, ctx));
    double reach = s->task == SLM_TASK_REGRESSION ? QUANTITY_REACH : CLASS_REACH;
    SLM_TRY(slm_responses_create(&examples, &s->pool, reach, &s->responses, ctx));
    double *trust;
    SLM_NEW(ctx, &s->memory, trust, s->pool.count);
    slm_trust_features(&examples, &s->pool, &s->responses, trust);
    s->teaching.trust = trust;
    return SLIMELM_OK;
}

static double share(double taken, size_t allowed)
{
    return allowed ? taken / (double)allowed : 0;
}

/* A feature's price is 1, and more for each usual amount of bytes or instructions that it takes.
 * Under a budget, it is also the number of features that could each have its share of that. */
void slm_price_features(const slm_window_search *s, const slm_pool *pool, size_t most,
                        double *price)
{
    const slimelm_options *o = s->options;
    double each =
        s->events || s->task == SLM_TASK_ANOMALY ? SCARCE_INSTRUCTIONS : USUAL_INSTRUCTIONS;
    slm_cost code = slm_work_cost((slm_work){"band", .written = 1}, (slm_board)o->board);
    double code_share = share(code.flash, o->max_flash);
    for (size_t f = 0; f < pool->count; f++) {
        slm_cost usual = slm_feature_cost(&pool->features[f], SLM_CORTEX_M0);
        slm_cost cost = slm_feature_cost(&pool->features[f], (slm_board)o->board);
        double budgeted = share(cost.flash, o->max_bytes) + share(cost.flash, o->max_flash) +
                          share(cost.instructions, o->max_instructions);
        if (pool->features[f].statistic == SLM_RT_BAND && code_share > DEAR_CODE)
            budgeted += code_share;
        price[f] = 1 + usual.flash / USUAL_BYTES +
                   usual.instructions / (each * (double)s->window.front.length) +
                   budgeted * (double)most / 2;
    }
}

static slimelm_status set_prices(slm_window_search *s, size_t most, slm_ctx *ctx)
{
    SLM_NEW(ctx, &s->memory, s->price, s->pool.count);
    slm_price_features(s, &s->pool, most, s->price);
    return SLIMELM_OK;
}

slimelm_status slm_teach_fold(const slm_window_search *s, size_t f, double *scores, slm_ctx *ctx)
{
    slm_window_choice *choice = &s->choices[f];
    if (!choice->teacher.gram)
        SLM_TRY(slm_pool_teacher_create(&s->teaching, choice->taught, &choice->teacher, ctx));
    return slm_pool_teach(&choice->teacher, s->ridge, scores, ctx);
}

/* The teachers' squared error on the test rows of the first folds. */
static slimelm_status teacher_error(const slm_window_search *s, double *error, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_teaching *t = &s->teaching;
    double *scores;
    SLM_NEW(ctx, &scratch, scores, s->responses.rows * t->outputs);
    *error = 0;
    for (size_t f = 0; f < s->folds.count && s->folds.fold[f].first < ROWS_FOR_RIDGE; f++) {
        SLM_TRY(slm_teach_fold(s, f, scores, ctx));
        for (size_t i = 0; i < s->folds.fold[f].test.count; i++) {
            size_t row = slm_first_taught(s) + slm_row(s->folds.fold[f].test, i);
            for (size_t k = row * t->outputs; k < (row + 1) * t->outputs; k++)
                *error += t->weight[row] * pow(scores[k] - t->targets[k], 2);
        }
    }
    return SLIMELM_OK;
}

/* A recorded window's remounted copies share its target and its weight. */
static slimelm_status set_teaching(slm_window_search *s, slm_ctx *ctx)
{
    const slm_data *data = &s->data;
    size_t copies = slm_max(s->rounds, 1), *index;
    double *targets, *weight;
    SLM_NEW(ctx, &s->memory, targets, s->responses.real * data->outputs);
    SLM_NEW(ctx, &s->memory, weight, s->responses.real);
    for (size_t i = 0; i < s->responses.real; i++) {
        weight[i] = data->weight[s->parents[i][0]] / (double)copies;
        for (size_t k = 0; k < data->outputs; k++)
            targets[i * data->outputs + k] = slm_target_value(data, s->parents[i][0], k);
    }
    s->teaching = (slm_teaching){&s->responses, data->outputs, targets, weight, s->teaching.trust};
    for (size_t f = 0; f <= s->folds.count; f++) {
        slm_rows train = s->folds.fold[f].train;
        SLM_NEW(ctx, &s->memory, index, copies * train.count);
        for (size_t i = 0; i < copies * train.count; i++)
            index[i] = slm_first_taught(s) + i / train.count * data->rows +
                       slm_row(train, i % train.count);
        s->choices[f].taught = (slm_rows){index, 0, copies * train.count};
    }
    return SLIMELM_OK;
}

/* From a ridge that suits clean labels, upwards while that clearly helps. */
static slimelm_status choose_ridge(slm_window_search *s, slm_ctx *ctx)
{
    double least = INFINITY, error, best = LEAST_RIDGE;
    SLM_TRY(set_teaching(s, ctx));
    for (int step = 0; step < RIDGES; step++) {
        s->ridge = LEAST_RIDGE * pow(4, step);
        SLM_TRY(teacher_error(s, &error, ctx));
        if (!(error < 0.99 * least))
            break;
        least = error;
        best = s->ridge;
    }
    s->ridge = best;
    return SLIMELM_OK;
}

typedef struct {
    slm_window_search *search;
    size_t most;
} job;

/* Where a change has left a window in its class, as the teacher sees it, its scores move towards
 * those of the window that it was made from. That favours features which such changes leave alone.
 */
static void steady_scores(const slm_window_search *s, double *scores)
{
    size_t classes = s->data.classes;
    for (size_t i = 0; i < s->responses.rows; i++) {
        double *own = scores + i * classes;
        const double *parent = scores + (slm_first_taught(s) + s->parents[i][0]) * classes;
        if (s->parents[i][1] != s->parents[i][0] ||
            slm_best_class(own, classes) != slm_best_class(parent, classes))
            continue;
        for (size_t c = 0; c < classes; c++)
            own[c] += PARENTS_PART * (parent[c] - own[c]);
    }
}

static slimelm_status run_fold(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const job *j = argument;
    const slm_window_search *s = j->search;
    size_t f = s->folds.count - task; /* the longest first */
    const slm_fold *fold = &s->folds.fold[f];
    SLM_ARENA(scratch);
    size_t rows = s->responses.rows, outputs = s->data.outputs;
    double *targets = s->choices[f].scores, *weight;
    SLM_NEW(ctx, &scratch, weight, rows);
    SLM_TRY(slm_teach_fold(s, f, targets, ctx));
    slm_pool_teacher_free(&s->choices[f].teacher);
    if (s->data.classes)
        steady_scores(s, targets);
    for (size_t i = 0; i < fold->train.count; i++)
        weight[slm_row(fold->train, i)] = s->data.weight[slm_row(fold->train, i)];
    for (size_t i = s->data.rows; i < rows; i++)
        weight[i] = weight[s->parents[i][1]] > 0 ? weight[s->parents[i][0]] : 0;
    slm_selection selection = {.pool = &s->pool,
                               .responses = &s->responses,
                               .channels = s->window.front.channel_count,
                               .outputs = outputs,
                               .targets = targets,
                               .weight = weight,
                               .price = s->price,
                               .ridge = SELECTION_RIDGE,
                               .channel_penalty =
                                   CHANNEL_GAIN + CHANCE_GAIN / (double)fold->train.count,
                               .most = j->most,
                               .lowers_tolls = !s->options->max_ram};
    return slm_select_features(&selection, &s->choices[f].ranking, ctx);
}

static slimelm_status open_window(const slm_problem *problem, slm_mounting mounting,
                                  slm_window_search *out, slm_ctx *ctx)
{
    const slimelm_options *options = problem->options;
    const slm_roles *roles = problem->examples->roles;
    *out =
        (slm_window_search){.options = options, .task = roles->task, .events = roles->background};
    slm_window *window = &out->window;
    SLM_TRY(slm_scale_channels(problem->examples->table, problem->examples->rows, roles->inputs,
                               roles->input_count, &window->memory, &window->front, ctx));
    for (size_t c = 0; c < window->front.channel_count; c++)
        window->front.channels[c].codes = slm_roles_codes(roles, window->front.channels[c].name);
    SLM_TRY(slm_find_sensors(&window->front, mounting, SLM_GIVEN(options, mounting), &out->memory,
                             &out->mounts, ctx));
    window->front.rate = window->front.rate > 0 ? window->front.rate : options->rate;
    window->front.hop = window->front.hop ? window->front.hop : window->front.length / 2;
    if (options->hop)
        SLM_TRY(slm_read_samples("hop", options->hop, window->front.rate, 1, SLM_MAX_HOP,
                                 &window->front.hop, ctx));
    if (problem->like)
        SLM_TRY(slm_keep_channels(problem->like, &window->front, ctx));
    return slm_mount_window(&out->mounts, window, ctx);
}

slimelm_status slm_open_window_search(const slm_problem *problem, slm_mounting mounting,
                                      slm_window_search *out, slm_ctx *ctx)
{
    const slm_examples *e = problem->examples;
    SLM_TRY(open_window(problem, mounting, out, ctx));
    return read_targets(out, e->table, e->roles, e->rows, e->rows.count, ctx);
}

static slimelm_status prepare(const slm_problem *problem, bool trial, slm_window_search *s,
                              slm_ctx *ctx)
{
    const slm_examples *e = problem->examples;
    const slm_front *front = &s->window.front;
    size_t room = slm_max(MOST_VALUES / (front->length * front->channel_count), 150);
    size_t recorded = slm_min(trial ? RECORDED_FOR_TRIAL : MOST_RECORDED,
                              s->mounts.count || trial ? 2 * room / 5 : 2 * room / 3);
    SLM_TRY(read_targets(s, e->table, e->roles, e->rows, recorded, ctx));
    SLM_TRY(make_folds(s, ctx));
    if (s->mounts.count)
        s->rounds = (slm_min(FEWEST_REMOUNTED, room / 5) - 1) / s->data.rows + 1;
    size_t real = s->data.rows * (1 + s->rounds);
    size_t made_up =
        trial ? MADE_UP_FOR_TRIAL : ENOUGH_WINDOWS - slm_min(real, ENOUGH_WINDOWS - FEWEST_MADE_UP);
    SLM_TRY(compute_pool(s, e->table, slm_min(made_up, room - slm_min(real, 4 * room / 5)), ctx));
    return choose_ridge(s, ctx);
}

slimelm_status slm_try_mounting(const slm_problem *problem, slm_mounting mounting,
                                slm_window_search *out, slm_ctx *ctx)
{
    SLM_TRY(open_window(problem, mounting, out, ctx));
    return out->mounts.freedom == mounting ? prepare(problem, true, out, ctx) : SLIMELM_OK;
}

/* With no labels there is nothing to teach or to test, and so no fold. */
static slimelm_status search_unlabelled(const slm_examples *e, size_t most, slm_window_search *s,
                                        slm_ctx *ctx)
{
    SLM_SCOPED(slm_window_set, examples, slm_window_set_free);
    const slm_front *front = &s->window.front;
    size_t room = slm_max(MOST_VALUES / (front->length * front->channel_count), 150);
    slm_rows some;
    SLM_TRY(
        slm_spread_rows(e->rows.count, slm_min(RECORDED_FOR_TRIAL, room), &s->memory, &some, ctx));
    SLM_TRY(slm_pick_rows(e->rows, some, &s->memory, &s->rows, ctx));
    s->mounts.swings =
        !SLM_GIVEN(s->options, mounting) || s->options->mounting != SLM_MOUNTING_FIXED;
    SLM_TRY(
        slm_window_set_create(&s->window, e->table, s->rows, (slm_variations){0}, &examples, ctx));
    SLM_TRY(slm_draw_features(&examples, s->options->seed, &s->pool, ctx));
    SLM_TRY(set_prices(s, most, ctx));
    SLM_NEW(ctx, &s->memory, s->choices, 1);
    slm_unlabelled given = {&s->window, &s->mounts, e->table, s->rows,
                            &s->pool,   s->price,   most,     s->options->seed};
    return slm_rank_unlabelled(&given, &s->choices->ranking, ctx);
}

slimelm_status slm_search_windows(const slm_problem *problem, slm_mounting mounting, size_t most,
                                  slm_window_search *out, slm_ctx *ctx)
{
    SLM_TRY(open_window(problem, mounting, out, ctx));
    if (out->task == SLM_TASK_ANOMALY)
        return search_unlabelled(problem->examples, most, out, ctx);
    SLM_TRY(prepare(problem, false, out, ctx));
    SLM_TRY(set_prices(out, most, ctx));
    for (size_t f = 0; f <= out->folds.count; f++)
        SLM_NEW(ctx, &out->memory, out->choices[f].scores, out->responses.rows * out->data.outputs);
    job j = {out, most};
    return slm_parallel(ctx, "choosing features", out->folds.count + 1, run_fold, &j);
}

slimelm_status slm_held_scores(const slm_window_search *s, size_t count, size_t first,
                               double *scores, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t outputs = s->data.outputs;
    double *weights, *bias;
    SLM_NEW(ctx, &scratch, weights, outputs * count);
    SLM_NEW(ctx, &scratch, bias, outputs);
    for (size_t f = 0; f < s->folds.count; f++) {
        const slm_fold *fold = &s->folds.fold[f];
        const slm_ranking *ranking = &s->choices[f].ranking;
        size_t used = slm_min(count, ranking->count);
        slm_ranking_fit(ranking, used, weights, bias);
        for (size_t i = 0; i < fold->test.count; i++) {
            const int8_t *z = slm_vector(s->responses.by_example, first + slm_row(fold->test, i));
            for (size_t k = 0; k < outputs; k++, scores++) {
                *scores = bias[k];
                for (size_t j = 0; j < used; j++)
                    *scores += weights[k * used + j] * z[ranking->kept[j]];
            }
        }
    }
    return SLIMELM_OK;
}

slimelm_status slm_ranking_window(const slm_window_search *s, const slm_ranking *ranking,
                                  size_t count, slm_window *out, slm_ctx *ctx)
{
    slm_feature *features;
    bool watches = s->task == SLM_TASK_ANOMALY || s->options->guard;
    size_t more = watches ? slm_watching_features(&s->window.front, NULL) : 0;
    count = slm_min(count, ranking->count);
    *out = s->window;
    out->memory = (slm_arena){0};
    SLM_NEW(ctx, &out->memory, features, count + more);
    for (size_t j = 0; j < count; j++)
        features[j] = s->pool.features[ranking->kept[j]];
    if (watches)
        count += slm_watching_features(&s->window.front, features + count);
    out->features = features;
    out->feature_count = count;
    return SLIMELM_OK;
}
