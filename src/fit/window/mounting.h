/* Sensors of three axes, and what another mounting does to their samples. */
#ifndef SLM_FIT_WINDOW_MOUNTING_H
#define SLM_FIT_WINDOW_MOUNTING_H

#include "base/random.h"
#include "stage/window/window.h"

typedef struct {
    /* Its places in the front, or -1 for an axis that --like leaves out and that stays at `mean`.
     */
    slm_axes axes;
    double mean[3];
    double usual, longest; /* of its vector, in raw units */
} slm_sensor;

/* Zero is fixed. */
typedef struct {
    slm_mounting freedom;
    size_t count;
    slm_sensor *sensors;
    bool swings; /* every channel may also swing a little more or less, as on another run */
} slm_mounts;

/* Finds the sensors among a front's channels, and gives the axes of each one scale, in which no
 * turn saturates. Where that is too coarse, they keep their own and count as no sensor. `asked`
 * says that the user gave `freedom`, so that it is refused if it cannot be had. */
slimelm_status slm_find_sensors(slm_front *front, slm_mounting freedom, bool asked,
                                slm_arena *arena, slm_mounts *out, slm_ctx *ctx);

/* Once the window's channels are final: finds the axes again, widens their training ranges by what
 * the mounting allows, and tells the window. */
slimelm_status slm_mount_window(slm_mounts *mounts, slm_window *window, slm_ctx *ctx);

/* Gives one window (channels x length, `stride` apart) a random angle, gain and offset. */
void slm_remount(const slm_mounts *mounts, const slm_front *front, slm_random *random,
                 int16_t *samples, size_t stride);

#endif
