/* The errors of a free run, and the loss that circuits are trained and chosen by.
 *
 * A model that has just started cannot know the state, so its first errors may be far larger than
 * the rest, and a plain sum of squares would see nothing else. So the errors have a variance for
 * each doubling of the run's age, which may only fall, and the loss is their log likelihood. Where
 * a start does no harm, that is the logarithm of the mean square. */
#ifndef SLM_FIT_DYNAMIC_ERRORS_H
#define SLM_FIT_DYNAMIC_ERRORS_H

#include "fit/dynamic/circuit.h"

enum { SLM_AGES = 14, SLM_BATCH_SIZES = 6 };

static inline size_t slm_age_band(uint32_t age)
{
    return slm_min((size_t)(31 - __builtin_clz(age / 8 + 1)), SLM_AGES - 1);
}

/* Zero is empty. */
typedef struct {
    double weight[SLM_AGES], squares[SLM_AGES];
    /* For batches of 1, 4, 16 ... neighbouring errors: the open one's sum, and the others' squares.
     */
    size_t count;
    double open[SLM_BATCH_SIZES], batches[SLM_BATCH_SIZES];
} slm_errors;

/* Runs the circuit along the tape, and adds the errors of the steps that have one of these uses. */
slimelm_status slm_add_errors(const slm_circuit *circuit, const slm_tape *tape, slm_uses uses,
                              slm_errors *errors, slm_ctx *ctx);

/* Where each sample keeps a share of the last one's error, only the rest is news. The news of a
 * step is gain x (its error - kept x the last scored step's), which has the variance of an error.
 */
typedef struct {
    double kept, gain;
} slm_news;

/* `last` may be NULL. */
slm_news slm_news_of(const slm_tick *step, const slm_tick *last, double persistence);

/* Adds the news of the errors. If `variance` is given, for each band of age, they are batched in
 * its units. */
slimelm_status slm_add_news(const slm_circuit *circuit, const slm_tape *tape, slm_uses uses,
                            double persistence, const double *variance, slm_errors *errors,
                            slm_ctx *ctx);

/* The same for the steps that a fold tests, with the errors of each half apart. */
slimelm_status slm_add_fold_errors(const slm_circuit *circuit, const slm_tape *tape, size_t fold,
                                   slm_errors halves[2], slm_ctx *ctx);

/* All of some parts but one, which may be SLM_NO_PART. */
slm_errors slm_errors_without(const slm_errors *parts, size_t count, size_t left_out);

double slm_errors_weight(const slm_errors *errors);

/* The mean of the logarithm of the errors' deviation. `variance` gets each band's, and may be NULL.
 */
double slm_errors_loss(const slm_errors *errors, double *variance);

/* The logarithm of their plain root mean square, which is never less than the loss. */
double slm_errors_log_rms(const slm_errors *errors);

/* How many neighbouring errors are worth one independent one, by the method of batch means. */
double slm_errors_correlation(const slm_errors *errors);

/* The share of an error that would last to the next one, if that were why they are correlated. */
double slm_errors_persistence(const slm_errors *errors);

#endif
