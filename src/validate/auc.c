#include "validate/auc.h"

#include <stdlib.h>

static int by_score(const void *a, const void *b)
{
    double x = ((const slm_ranked *)a)->score, y = ((const slm_ranked *)b)->score;
    return (x > y) - (x < y);
}

double slm_auc(const slm_outcomes *o, size_t output, size_t target, double positive,
               slm_ranked *rows)
{
    for (size_t i = 0; i < o->rows; i++) {
        double inside = o->truth[i * o->targets + target] == positive ? o->weight[i] : 0;
        rows[i] =
            (slm_ranked){o->predicted[i * o->outputs + output], inside, o->weight[i] - inside};
    }
    qsort(rows, o->rows, sizeof *rows, by_score);
    double area = 0, inside = 0, outside = 0;
    for (size_t i = 0; i < o->rows;) {
        slm_ranked tie = rows[i++];
        for (; i < o->rows && rows[i].score == tie.score; i++) {
            tie.inside += rows[i].inside;
            tie.outside += rows[i].outside;
        }
        area += tie.inside * (outside + tie.outside / 2);
        inside += tie.inside;
        outside += tie.outside;
    }
    return area / (inside * outside);
}
