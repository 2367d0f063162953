/* The parts of training for events. */
#ifndef SLM_FIT_EVENTS_PARTS_H
#define SLM_FIT_EVENTS_PARTS_H

#include "fit/fitter.h"
#include "stage/events/track.h"

enum { SLM_EVENT_ROUNDS = 3 };

/* The hooks of slm_side_fitter. */
slimelm_status slm_choose_event_rows(const slm_examples *all, size_t round,
                                     const slimelm_model *earlier, slm_arena *arena,
                                     slm_rows *learnt, slm_rows *searched, slm_ctx *ctx);
slimelm_status slm_refit_event_head(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx);

/* What the user asks of the detector. */
typedef struct {
    const double *recall; /* for each class, the share to catch, or 0; NULL for none */
    double most_false;    /* over the whole track, or INFINITY */
} slm_detector_request;

/* Sets the detector of the track's model, and each class's tally to state for it. */
slimelm_status slm_choose_detector(slm_track *track, slm_detector_request request,
                                   slm_detector *detector, slm_event_tally *stated, slm_ctx *ctx);

static inline size_t slm_background_of(const slm_roles *roles)
{
    size_t c = 0;
    while (roles->classes[c] != roles->background)
        c++;
    return c;
}

#endif
