/* Events in recordings: runs of samples of any class but the background. */
#ifndef SLM_DATA_RECORDINGS_EVENTS_H
#define SLM_DATA_RECORDINGS_EVENTS_H

#include "data/recordings/windows.h"

/* Its places are those of a table's windows. */
typedef struct slm_labelled_event {
    size_t start, end; /* its first sample, and the one after its last */
    size_t stretch;
    size_t window; /* the row whose middle is nearest to its own */
    const char *label;
} slm_labelled_event;

/* Such a window has the event's class, even if the event is too brief to reach its middle. */
static inline bool slm_is_centred_on(const slm_windows *w, size_t row, const slm_labelled_event *e)
{
    size_t own = w->start[row] + w->length / 2, middle = (e->start + e->end) / 2;
    return e->window == row && w->stretch[row] == e->stretch &&
           2 * (slm_max(own, middle) - slm_min(own, middle)) <= w->hop;
}

/* A device spreads a window's work over its hop, or over this many more pushes if that is less. */
enum { SLM_MOST_DELAY = 15 };

static inline size_t slm_paced_delay(size_t hop)
{
    return slm_min(hop - 1, SLM_MOST_DELAY);
}

#endif
