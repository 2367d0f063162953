/* Several settings of the training options, scored on the same folds. */
#ifndef SLM_TRAIN_CV_H
#define SLM_TRAIN_CV_H

#include "base/json.h"
#include "base/options.h"
#include "data/split/split.h"
#include "stage/events/events.h"

enum { SLM_CV_FIGURES = 3 };

/* Scores over some test rows: weighted means, but for the first two. */
typedef struct {
    size_t rows;
    double weight;
    double figures[SLM_CV_FIGURES];  /* of any task but regression */
    double *error, *mean, *variance; /* for each target: squared error, and of the true values */
    double nodes, numbers, seconds;  /* of a model and its training */
    slm_event_tally events;          /* with events: of all classes, */
    double hours;                    /* over so long, or NAN without a rate */
} slm_cv_score;

typedef struct {
    slimelm_options *options;
    slimelm_error err; /* a setting with a status is not, or could not be, scored */
    slm_cv_score pooled, *by_fold;
} slm_cv_setting;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    const slimelm_table *table;
    slm_roles roles;
    slm_split folds;
    size_t count;
    slm_cv_setting *settings;
} slm_cv;

/* Makes `count` settings, each a copy of the call's options, for the caller to change. */
slimelm_status slm_cv_create(slm_cv *cv, const slimelm_table *table, size_t count, slm_ctx *ctx);

/* Refuses a setting's options, once they are set, if its method would. */
slimelm_status slm_cv_check(const slm_cv_setting *setting, slm_ctx *ctx);

/* Splits the table, and scores the settings. Fails with the first one's error if none succeeds. */
slimelm_status slm_cv_run(slm_cv *cv, slm_ctx *ctx);

void slm_cv_free(slm_cv *cv);

/* What settings are ranked by: the error rate, or the RMSE relative to the targets' deviations. */
double slm_cv_error(const slm_cv *cv, const slm_cv_score *score);

/* The setting of least error; ties go to the lower log loss, then the smaller model. */
size_t slm_cv_best(const slm_cv *cv);

/* A new object with the task and folds, and a setting's scores or `error` added to an object. */
json_t *slm_cv_describe(const slm_cv *cv);
void slm_cv_add_scores(json_t **object, const slm_cv *cv, const slm_cv_setting *setting);

#endif
