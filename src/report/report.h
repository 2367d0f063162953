/* The sections of a model's report, and what they share. */
#ifndef SLM_REPORT_REPORT_H
#define SLM_REPORT_REPORT_H

#include "base/sort.h"
#include "model/metrics/metrics.h"
#include "model/predict.h"
#include "report/html.h"

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    slm_text html;
    const slimelm_model *model;
    const slimelm_table *table;
    slm_outcomes outcomes;
    json_t *metrics;
    size_t *shuffled;   /* the outcomes' rows in a random order, to take samples from */
    size_t sample;      /* how many of them `raw` holds */
    double *raw;        /* sample x inputs, from slm_read_inputs */
    slm_keyed *ranking; /* inputs, the most important first */
    double *share;      /* for each input */
} slm_report;

static inline bool slm_detects(const slm_report *report)
{
    return report->model->head.kind == SLM_HEAD_SCORE;
}

/* Fills in the sample and the ranking. */
slimelm_status slm_report_rank_inputs(slm_report *report, slm_ctx *ctx);

/* The outcomes' rows from the worst: the most mistaken, or for a detector the strangest. */
void slm_report_rank_rows(const slm_report *report, slm_keyed *out);

/* Each adds to report->html. */
void slm_report_scores(slm_report *report);
void slm_report_labels(slm_report *report); /* the scores of a multilabel model */
void slm_report_anomaly_heading(slm_report *report);
void slm_report_anomaly_scores(slm_report *report);
void slm_report_breakdown(slm_report *report, bool labels); /* a row for each, or each class */
slimelm_status slm_report_classes(slm_report *report, slm_ctx *ctx);
slimelm_status slm_report_residuals(slm_report *report, slm_ctx *ctx);
slimelm_status slm_report_inputs(slm_report *report, slm_ctx *ctx);
slimelm_status slm_report_worst_rows(slm_report *report, slm_ctx *ctx);
void slm_report_row_heading(slm_report *report, size_t row); /* its line, and its file's name */
void slm_report_source(slm_report *report); /* ends the first paragraph with the rows scored */
slimelm_status slm_report_sizes(slm_report *report, slm_ctx *ctx);

/* The stages' own: typical windows and the worst, and the scores of a guard. */
slimelm_status slm_report_windows(slm_report *report, slm_ctx *ctx);
slimelm_status slm_report_dynamic(slm_report *report, slm_ctx *ctx);
slimelm_status slm_report_strangeness(slm_report *report, slm_ctx *ctx);

/* With events: a sentence on what training stated, and the sections that stand for the scores. */
void slm_report_expected_events(slm_report *report);
slimelm_status slm_report_events(slm_report *report, slm_ctx *ctx);

slimelm_status slm_report_spectrograms(slm_report *report, slm_ctx *ctx);

/* Draws one window, in place of a plot of its samples. `row` and `channels` are the table's. */
typedef struct {
    slimelm_status (*paint)(slm_report *report, size_t row, const size_t *channels, slm_ctx *ctx);
    const char *explanation;
} slm_painter;

/* slm_report_windows, with a painter or NULL. */
slimelm_status slm_report_gallery(slm_report *report, const slm_painter *painter, slm_ctx *ctx);

#endif
