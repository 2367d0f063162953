/* The front of kernels over a window: the features that were kept. Feature i is the encoder's
 * input i. */
#ifndef SLM_STAGE_WINDOW_WINDOW_H
#define SLM_STAGE_WINDOW_WINDOW_H

#include "base/text.h"
#include "model/model.h"
#include "stage/front/front.h"
#include "stage/window/feature.h"

/* How far a sensor of three axes may be turned, in the order of --mounting. */
typedef enum {
    SLM_MOUNTING_FIXED,
    SLM_MOUNTING_LOOSE,
    SLM_MOUNTING_ANY,
    SLM_MOUNTINGS
} slm_mounting;
extern const char *const slm_mounting_names[SLM_MOUNTINGS];

typedef struct {
    int channel[3]; /* x, y and z */
} slm_axes;

/* Zero is empty. */
typedef struct slm_window {
    slm_front front;
    slm_arena memory;
    size_t feature_count;
    slm_feature *features;
    slm_mounting mounting; /* that it was trained for */
    /* Features do not read these sensors' axes, but the lengths of slm_rt_window_lengths. */
    size_t sensor_count;
    slm_axes *sensors;
} slm_window;

void slm_window_free(slm_window *window);

/* Copies `from` with other features, and drops the channels that they do not read, but for one. */
slimelm_status slm_window_with(const slm_window *from, const slm_feature *features, size_t count,
                               slm_window *out, slm_ctx *ctx);

/* Whether a feature reads only what the window has, and no sum of it can overflow. */
bool slm_feature_is_sound(const slm_feature *feature, size_t channels, size_t length);

/* Whether they are three of the front's channels, with one scale and no offset. */
bool slm_axes_are_sound(const slm_front *front, slm_axes axes);

/* The sensor whose lengths stand in for a channel, or NULL. */
const slm_axes *slm_sensor_of(const slm_window *window, int channel);

/* Makes one window's samples (channels x length, `stride` apart) those that features read. */
void slm_take_lengths(const slm_window *window, int16_t *samples, size_t stride);

/* What training does to a row's samples, which lie likewise. It runs on several threads at once. */
typedef struct {
    void (*apply)(const void *user, size_t row, int16_t *samples, size_t stride);
    const void *user;
} slm_window_change;

/* The features of some rows (rows x feature_count, row by row). `change` may be NULL. */
slimelm_status slm_window_inputs(const slm_window *window, const slimelm_table *table,
                                 slm_rows rows, const slm_window_change *change, double *out,
                                 slm_ctx *ctx);

/* Appends what a feature measures, in seconds and hertz if the window has a rate. */
void slm_describe_feature(const slm_window *window, const slm_feature *feature, slm_text *out);

/* A value of the model's feature in its channel's units, or as a share of the time. Where a kernel
 * reads several channels, the units are the first's. */
double slm_feature_in_units(const slimelm_model *model, size_t input, double value);

/* Gives a model that was trained on a window's features those that it reads. `first` is the column
 * of the window's first feature. */
slimelm_status slm_model_set_window(slimelm_model *model, const slm_window *window, size_t first,
                                    slm_ctx *ctx);

#endif
