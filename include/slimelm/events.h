/* Events in recordings, and any model of a signal on samples as they arrive. */
#ifndef SLIMELM_EVENTS_H
#define SLIMELM_EVENTS_H

#include <slimelm/model.h>

SLIMELM_BEGIN

typedef struct {
    size_t row;   /* the window that gave it, whose "window.recording" it belongs to */
    size_t at;    /* the sample of that recording, from 0, at which a device would report it */
    size_t label; /* its class, for slimelm_model_output_name */
    double probability; /* of that class, in that window */
} slimelm_detection;

/* For a model with events, and a table of windows that were cut for it; otherwise SLIMELM_EMODEL.
 * `detections` has room for one at each row, and `count` gets their number. */
SLIMELM_API slimelm_status slimelm_predict_events(const slimelm_model *model,
                                                  const slimelm_table *table,
                                                  const slimelm_options *options,
                                                  slimelm_detection *detections, size_t *count,
                                                  slimelm_error *err);

/* What an export's PREFIX_stream is on a device. Its memory does not grow. */
typedef struct slimelm_stream slimelm_stream;

enum { SLIMELM_WAITING = -1 };

/* For a model of a signal, which the stream borrows until it is freed. */
SLIMELM_API slimelm_status slimelm_stream_create(const slimelm_model *model, slimelm_stream **out,
                                                 slimelm_error *err);
SLIMELM_API void slimelm_stream_free(slimelm_stream *stream);

/* Starts a new recording, as after any gap in the samples. */
SLIMELM_API void slimelm_stream_reset(slimelm_stream *stream);

/* Takes up to `count` samples at the model's rate, and stops after one that gives an answer. Each
 * has a value for every one of the description's "channels", in raw units; NAN is missing. `used`
 * gets the number taken.
 *
 * `answer` gets SLIMELM_WAITING, or else a class, 1 for an anomaly, or 0. `out` then has the
 * model's outputs, as a row of slimelm_predict. With events, only a detection is an answer. */
SLIMELM_API slimelm_status slimelm_stream_push(slimelm_stream *stream, const double *samples,
                                               size_t count, size_t *used, int *answer, double *out,
                                               slimelm_error *err);

SLIMELM_END

#endif
