/* The last stage, which turns a stream's answers into detections. device/events.h defines them.
 *
 * In the file, `events` has the label of the "background", "smoothing", "wait", "pause", "delay",
 * and "levels" by label, as probabilities. A front that paces its work has a "gate" for each
 * channel, and "awake". "held_out" has the stated tallies by label, over so many "samples",
 * from so many "sources". */
#ifndef SLM_STAGE_EVENTS_EVENTS_H
#define SLM_STAGE_EVENTS_EVENTS_H

#include "data/recordings/events.h"
#include "model/model.h"

enum { SLM_NO_DETECTION = -1, SLM_MOST_SMOOTHING = 8 };

typedef struct {
    int smoothing, wait, pause; /* a shift, and numbers of answers */
    uint16_t *level;            /* for each class, in parts of SLM_RT_ONE */
} slm_detector;

/* Of one class. The background's holds the events of classes that the model never saw. */
typedef struct {
    size_t events, caught, false_detections;
    double latency; /* in samples, summed over those that were caught */
} slm_event_tally;

struct slm_events {
    size_t background; /* a class */
    slm_detector detector;
    size_t delay; /* samples from a window's end to its answer */

    /* For each channel, the least step between 16-bit samples that opens the gate; or NULL. */
    uint16_t *gate;
    double awake; /* the share of training's windows that passed it */

    slm_event_tally *stated; /* for each class, or NULL */
    double samples;          /* that those were counted over */
    double sources; /* the independent people or recordings that their events are worth, or 0 */
};

/* Gives a classifier with a front the stage: levels that nothing reaches, and an open gate. */
slimelm_status slm_model_add_events(slimelm_model *model, size_t background, slm_ctx *ctx);

/* For each of `rows`, each of the model's channels' largest step within the window. */
slimelm_status slm_largest_steps(const slimelm_model *model, const slimelm_table *table,
                                 slm_rows rows, slm_arena *arena, uint16_t **steps, slm_ctx *ctx);

static inline bool slm_passes_gate(const uint16_t *gate, const uint16_t *steps, size_t channels)
{
    for (size_t c = 0; c < channels; c++)
        if (steps[c] >= gate[c])
            return true;
    return false;
}

/* Sets `still` for each of `rows` that the model's gate stops. */
slimelm_status slm_find_still(const slimelm_model *model, const slimelm_table *table, slm_rows rows,
                              bool *still, slm_ctx *ctx);

/* A probability as the detector reads it. */
static inline int32_t slm_fixed_probability(double p)
{
    return (int32_t)(p * 32768 + 0.5);
}

/* Takes one answer, or NULL for a window that the gate stopped. `state` has classes + 1 places. */
int slm_detect(const slm_detector *detector, size_t classes, const int32_t *p, int32_t *state);

void slm_add_tally(slm_event_tally *sum, const slm_event_tally *more);
slm_event_tally slm_sum_tallies(const slm_event_tally *tallies, size_t count);

/* 2 caught / (detections + events), or NAN if there are neither. */
double slm_event_f1(const slm_event_tally *tally);

/* Where the share that is caught on new sources lies, nine times in ten. Needs `sources`. */
void slm_caught_range(const slimelm_model *model, double range[2]);

/* NAN without a rate. */
static inline double slm_hours(const slm_front *front, double samples)
{
    return front->rate > 0 ? samples / front->rate / 3600 : NAN;
}

/* Adds the keys of `eval --json` for a tally. `hours` may be NAN. */
void slm_tally_to_json(json_t **object, const slm_event_tally *tally, double hours);

/* The same for the sum of each class's tally, and for each one within the object's "by_class". */
void slm_tallies_to_json(json_t **object, const slimelm_model *model,
                         const slm_event_tally *tallies, double samples);

#endif
