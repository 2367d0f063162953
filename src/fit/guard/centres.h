/* Places a guard's centres and directions among some rows. */
#ifndef SLM_FIT_GUARD_CENTRES_H
#define SLM_FIT_GUARD_CENTRES_H

#include "base/random.h"
#include "stage/encode/data.h"
#include "stage/guard/guard.h"

/* What limits the shrinking of the directions in which rows vary most. */
typedef struct {
    /* Among many features, a direction that is shrunk to the spread of each would count for
     * nothing. It keeps at least one of so many shares of their total variance. */
    double shares;
    double floor; /* added to the variance in every direction, as a share of their mean */
} slm_shrink_limits;

/* A guard that is being fitted. Zero is empty. */
typedef struct {
    slm_arena memory;
    struct slm_guard guard; /* all but its radius */
    slm_random random;
    bool settled;             /* the directions are to stay as they are */
    slm_shrink_limits limits; /* set it before growing */
    size_t rows;
    double *x, *z;    /* rows x features: as encoded, and shrunk */
    double *means;    /* the centres before shrinking */
    double *axes;     /* the directions before rounding */
    double *distance; /* for each row, to its nearest centre */
    size_t *nearest;
    double *products, *totals; /* scratch */
} slm_clustering;

/* No centres yet, and room for `most`. It copies the rows. */
slimelm_status slm_clustering_start(const slm_data *data, slm_rows rows, size_t most,
                                    size_t directions, slm_random random, slm_clustering *out,
                                    slm_ctx *ctx);

/* Adds centres until there are `count`, or one on every row, and then moves all of them and the
 * directions for some `rounds`. It may end with fewer. */
slimelm_status slm_clustering_grow(slm_clustering *c, size_t count, size_t rounds, slm_ctx *ctx);

/* A centre of one row is that row, which a model must not give away. It goes; or with `keep`, it
 * moves to the mean of the nearest few rows. */
void slm_clustering_hide_rows(slm_clustering *c, bool keep);

/* Each feature's variance about the centres, as a share of the features' mean. */
void slm_clustering_variances(const slm_clustering *c, double *out);

/* Gives each centre a reach, from the spread of its rows, and divides their distances by it. */
slimelm_status slm_clustering_set_reaches(slm_clustering *c, slm_ctx *ctx);

void slm_clustering_free(slm_clustering *c);

#endif
