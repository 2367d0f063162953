#include "fit/dynamic/errors.h"

enum { STEPS_A_POLL = 4096, FEWEST_BATCHES = 12 };

/* Rounding to 16 bits leaves about this variance, so a closer fit is worth nothing. */
#define LEAST_VARIANCE 1e-8

/* The oldest bands are joined until they hold this share, so that the least variance is no fluke.
 */
#define OLDEST_SHARE 0.3

static void add_to_batches(slm_errors *e, double error)
{
    e->count++;
    for (size_t k = 0, size = 1; k < SLM_BATCH_SIZES; k++, size *= 4) {
        e->open[k] += error;
        if (e->count % size)
            break;
        error = e->open[k];
        e->batches[k] += error * error;
        e->open[k] = 0;
    }
}

slm_news slm_news_of(const slm_tick *step, const slm_tick *last, double persistence)
{
    if (persistence == 0 || !last || step->age <= last->age || step->example <= last->example)
        return (slm_news){0, 1};
    double kept = 1, power = persistence;
    for (uint32_t gap = step->age - last->age; gap; gap /= 2, power *= power)
        kept *= gap % 2 ? power : 1;
    return (slm_news){kept, 1 / sqrt(1 - kept * kept)};
}

static slimelm_status add_errors(const slm_circuit *c, const slm_tape *tape, slm_uses uses,
                                 double persistence, const double *variance,
                                 slm_errors *const halves[2], slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_series *s = tape->series;
    slm_player player;
    const slm_tick *last = NULL;
    double *before;
    SLM_TRY(slm_player_create(c, &scratch, &player, ctx));
    SLM_NEW(ctx, &scratch, before, s->outputs);
    const double *out = player.z + slm_first_output(c);
    for (size_t t = 0; t < tape->count; t++) {
        const slm_tick *step = &tape->steps[t];
        if (t % STEPS_A_POLL == 0)
            SLM_TRY(slm_poll(ctx));
        if (step->ahead & uses)
            slm_play(&player, tape, step, step->uses & uses);
        if (!(step->uses & uses))
            continue;
        slm_errors *e = halves[slm_half(step->uses)];
        size_t band = slm_age_band(step->age);
        double weight = s->weight[step->example], sum = 0;
        slm_news news = slm_news_of(step, last, persistence);
        last = step;
        for (size_t k = 0; k < s->outputs; k++) {
            double whole = s->y[step->example * s->outputs + k] - out[k];
            double error = news.gain * (whole - news.kept * before[k]);
            before[k] = whole;
            e->weight[band] += weight;
            e->squares[band] += weight * error * error;
            sum += error;
        }
        add_to_batches(e, variance ? sum / sqrt(variance[band]) : sum);
    }
    return SLIMELM_OK;
}

slimelm_status slm_add_errors(const slm_circuit *c, const slm_tape *tape, slm_uses uses,
                              slm_errors *e, slm_ctx *ctx)
{
    return slm_add_news(c, tape, uses, 0, NULL, e, ctx);
}

slimelm_status slm_add_news(const slm_circuit *c, const slm_tape *tape, slm_uses uses,
                            double persistence, const double *variance, slm_errors *e, slm_ctx *ctx)
{
    return add_errors(c, tape, uses, persistence, variance, (slm_errors *[]){e, e}, ctx);
}

slimelm_status slm_add_fold_errors(const slm_circuit *c, const slm_tape *tape, size_t fold,
                                   slm_errors halves[2], slm_ctx *ctx)
{
    return add_errors(c, tape, SLM_TESTS(fold), 0, NULL, (slm_errors *[]){halves, halves + 1}, ctx);
}

slm_errors slm_errors_without(const slm_errors *parts, size_t count, size_t left_out)
{
    slm_errors all = {0};
    for (size_t p = 0; p < count; p++) {
        if (p == left_out)
            continue;
        for (size_t b = 0; b < SLM_AGES; b++) {
            all.weight[b] += parts[p].weight[b];
            all.squares[b] += parts[p].squares[b];
        }
        all.count += parts[p].count;
        for (size_t k = 0; k < SLM_BATCH_SIZES; k++)
            all.batches[k] += parts[p].batches[k];
    }
    return all;
}

double slm_errors_weight(const slm_errors *e)
{
    double total = 0;
    for (size_t b = 0; b < SLM_AGES; b++)
        total += e->weight[b];
    return total;
}

/* Pools adjacent violators, from the oldest band down. */
double slm_errors_loss(const slm_errors *e, double *variance)
{
    struct {
        size_t first;
        double weight, squares;
    } pools[SLM_AGES];
    size_t count = 0;
    double total = slm_errors_weight(e), loss = 0;
    for (size_t b = SLM_AGES; b-- > 0;) {
        pools[count].weight = e->weight[b];
        pools[count].squares = e->squares[b];
        for (count++; count > 1; count--) {
            size_t older = count - 2, own = count - 1;
            if (pools[0].weight >= OLDEST_SHARE * total &&
                pools[own].squares * pools[older].weight > pools[older].squares * pools[own].weight)
                break;
            pools[older].weight += pools[own].weight;
            pools[older].squares += pools[own].squares;
        }
        pools[count - 1].first = b;
    }
    for (size_t p = 0, end = SLM_AGES; p < count; end = pools[p++].first) {
        double own = (total > 0 ? pools[p].squares / pools[p].weight : 1) + LEAST_VARIANCE;
        loss += total > 0 ? pools[p].weight / total * log(own) / 2 : 0;
        for (size_t b = pools[p].first; variance && b < end; b++)
            variance[b] = own;
    }
    return isnan(loss) ? INFINITY : loss;
}

double slm_errors_log_rms(const slm_errors *e)
{
    double total = slm_errors_weight(e), squares = 0;
    for (size_t b = 0; b < SLM_AGES; b++)
        squares += e->squares[b];
    return total > 0 ? log(squares / total + LEAST_VARIANCE) / 2 : 0;
}

double slm_errors_correlation(const slm_errors *e)
{
    double most = 1;
    for (size_t k = 1, size = 4; k < SLM_BATCH_SIZES && size * FEWEST_BATCHES <= e->count;
         k++, size *= 4)
        most = fmax(most, e->batches[k] / e->batches[0]);
    return most;
}

double slm_errors_persistence(const slm_errors *e)
{
    const double most = 0.95; /* beyond this, the errors' level would hardly count */
    return fmin(1 - 2 / (slm_errors_correlation(e) + 1), most);
}
