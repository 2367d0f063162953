/* A survey is what a pass over batches keeps, so that wild cells can be judged once, as in a whole
 * table. One batch cannot judge them: it may hold a single class, or nothing but an error code.
 *
 * It holds a uniform sample of the rows, and some more of every kind that such a sample may miss:
 * each class, and each size of number that looked wild in its own batch. Surveys can be merged. */
#ifndef SLM_DATA_ROLES_SURVEY_H
#define SLM_DATA_ROLES_SURVEY_H

#include "data/roles/wild.h"

typedef struct {
    double kind;   /* a hash */
    double key;    /* random, in [0, 1). Of each kind, the rows with the least keys stay */
    double weight; /* the rows that it stands for */
    char *where;   /* for messages, if it looked wild; or else NULL */
    double *cells; /* the inputs, and then the targets. A category or class is a hash */
} slm_surveyed_row;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t width, count;
    slm_surveyed_row *rows;
} slm_survey;

/* Only the columns that have `codes` among their facts are searched for wild cells. */
slimelm_status slm_survey_add(slm_survey *survey, slm_known_columns known,
                              const slimelm_table *table, slm_rows rows, slm_ctx *ctx);

slimelm_status slm_survey_merge(slm_survey *survey, const slm_survey *other, slm_ctx *ctx);

/* Fills in the `codes` and `limits` of the facts. `known` numbers the columns from 0. */
slimelm_status slm_survey_judge(const slm_survey *survey, slm_known_columns known,
                                char *const *names, slm_ctx *ctx);

json_t *slm_survey_to_json(const slm_survey *survey);
slimelm_status slm_survey_from_json(const json_t *object, size_t width, slm_survey *out,
                                    slm_ctx *ctx);

static inline void slm_survey_free(slm_survey *survey)
{
    slm_arena_free(&survey->memory);
    *survey = (slm_survey){0};
}

#endif
