/* Answers in the order of time, beside the labelled events, so that any detector can be scored.
 *
 * A detection catches an event of its class if it comes between the event's start and one window
 * after its end, and no earlier detection caught it. Any other detection is false. */
#ifndef SLM_STAGE_EVENTS_TRACK_H
#define SLM_STAGE_EVENTS_TRACK_H

#include "model/metrics/outcomes.h"
#include "stage/events/events.h"

typedef struct {
    size_t at, stretch; /* in the samples of the table's windows */
    size_t part;        /* of the outcomes */
    size_t label;
    size_t event; /* the one that it caught, or SIZE_MAX */
} slm_detection;

typedef struct {
    slm_labelled_event span;
    size_t label; /* the background, if the model never saw its class */
    size_t part;  /* that has the window nearest to it; SIZE_MAX if none, and it is not counted */
    bool caught;
} slm_expected_event;

/* Zero is empty. It borrows the model and the table. */
typedef struct {
    slm_arena memory;
    const slimelm_model *model;
    const slm_windows *windows;
    size_t classes, parts;
    double samples; /* that its rows stand for */

    slm_rows rows; /* the table's, rising */
    size_t *part;
    int32_t *p;  /* rows x classes */
    bool *opens; /* the row does not follow the one before */
    bool *still; /* the gate stops it */

    size_t event_count;
    slm_expected_event *events;

    /* Of the latest run. There is room for one at each row. */
    size_t detection_count;
    slm_detection *detections;
    int32_t *state;
} slm_track;

/* For a model with events, and outcomes of any model on some of a table's windows. */
slimelm_status slm_track_create(const slimelm_model *model, const slimelm_table *table,
                                const slm_outcomes *outcomes, slm_track *out, slm_ctx *ctx);
void slm_track_free(slm_track *track);

/* Replaces its detections by those of a detector. */
void slm_track_detect(slm_track *track, const slm_detector *detector);

/* Matches its detections with its events, and fills `tallies`: parts x classes. */
void slm_track_score(slm_track *track, slm_event_tally *tallies);

/* Each class's tally, in `arena`, for the model's own detector; and the samples that they cover. */
slimelm_status slm_tally_events(const slimelm_model *model, const slimelm_table *table,
                                const slm_outcomes *outcomes, slm_arena *arena,
                                slm_event_tally **tallies, double *samples, slm_ctx *ctx);

#endif
