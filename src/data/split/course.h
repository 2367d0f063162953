/* How a column moves from one row to the next, judged on a sample of neighbouring rows. */
#ifndef SLM_DATA_SPLIT_COURSE_H
#define SLM_DATA_SPLIT_COURSE_H

#include "data/roles/assignment.h"

enum { SLM_PAIRS = 400 };

/* At most `most` of the rows, in order: one at random from each of as many even stretches. */
slimelm_status slm_spaced_rows(slm_rows rows, size_t most, slm_arena *arena, slm_rows *out,
                               slm_ctx *ctx);

/* Up to SLM_PAIRS pairs from all along `rows`: rows 2i and 2i + 1 of `out` are neighbours. */
slimelm_status slm_neighbour_pairs(slm_rows rows, slm_arena *arena, slm_rows *out, slm_ctx *ctx);

/* Zero is a column that says nothing, as a sparse one does. */
typedef struct {
    double mean, deviation;
    bool rising;   /* it seldom falls from a row to the next, though it may start again */
    bool sorted;   /* it goes one way through the table, by many values */
    bool stepwise; /* it is the same for long stretches, as a setting is */
    bool measured; /* it goes up and down, as a sensor does and no axis of a grid does */
    bool cycles;   /* it steps through a few values again and again, as a grid's last axis does */
} slm_course;

/* One for each of the roles' inputs. */
slimelm_status slm_find_courses(const slimelm_table *table, const slm_roles *roles, slm_rows pairs,
                                slm_arena *arena, slm_course **out, slm_ctx *ctx);

#endif
