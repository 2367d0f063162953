/* The trade between loss and size. With L the expected log loss or relative RMSE, a model of n
 * numbers costs
 *
 *   L^power / power + price ln(n + 5) + crowding n / (rows x scores).
 *
 * A power of 0 would value relative gains alike at any loss, and 1 absolute ones. The last term is
 * for networks only. It is there because a student with as many numbers as there are rows gets
 * closer to the committee mostly by copying its errors; for regression it is scaled by L^1.5. */
#include "train/auto/cost.h"

/* Past this, gains are more certain, and the price falls, to a quarter at least. */
#define MANY_ROWS 10000

typedef struct {
    double power, price, crowding;
} terms;

static terms terms_for(const slm_dataset *dataset)
{
    terms t = dataset->data.classes ? (terms){0.5, 0.012, 0.02} : (terms){0.85, 0.0077, 0.12};
    t.price *= fmax(fmin(MANY_ROWS / (double)dataset->data.rows, 1), 0.25) /
               sqrt(fmax(dataset->effort, 1));
    if (SLM_GIVEN(dataset->options, max_bytes)) /* the most accurate model that fits is wanted */
        t.price /= 10;
    return t;
}

double slm_reported_loss(const slm_dataset *dataset, double row_loss)
{
    return dataset->data.classes ? row_loss : sqrt(2 * row_loss / (double)dataset->data.outputs);
}

double slm_trial_cost(const slm_dataset *dataset, const slm_trial *trial)
{
    terms t = terms_for(dataset);
    size_t scores = slm_scores_for(&dataset->data);
    double numbers = (double)trial->numbers;
    double cost = pow(trial->loss, t.power) / t.power + t.price * log(numbers + 5);
    if (!dataset->data.classes) /* the committee errs in proportion to the noise */
        t.crowding *= pow(trial->loss, 1.5);
    bool network = trial->numbers > (trial->nodes + 1) * scores;
    return network ? cost + t.crowding * numbers / (double)(dataset->data.rows * scores) : cost;
}

double slm_size_worth(const slm_dataset *dataset, const slm_trial *trial)
{
    terms t = terms_for(dataset);
    double worth = t.price * pow(trial->loss, 1 - t.power);
    return dataset->data.classes ? worth : worth * trial->loss * (double)dataset->data.outputs;
}
