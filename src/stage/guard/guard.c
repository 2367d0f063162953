#define SLM_RT_BITS 64
#include "stage/guard/guard.h"

#include "device/guard.h"

#include <math.h>

void slm_guard_place(const struct slm_guard *guard, const double *x, double *z)
{
    slm_rt_guard_place(x, guard->directions, guard->shrinks, (int)guard->direction_count,
                       (int)guard->features, z);
}

double slm_guard_distance(const struct slm_guard *guard, const double *z, size_t *nearest)
{
    int found;
    double squared = slm_rt_guard_nearest(z, guard->centres, guard->reaches,
                                          (int)guard->centre_count, (int)guard->features, &found);
    if (nearest)
        *nearest = (size_t)found;
    return sqrt(squared);
}

void slm_guard_scores(const struct slm_guard *guard, const double *x, size_t rows, double *work,
                      double *out)
{
    double *z = work + guard->features;
    for (size_t i = 0; i < rows; i++) {
        for (size_t k = 0; k < guard->features; k++)
            work[k] = x[k * rows + i];
        slm_guard_place(guard, work, z);
        out[i] = slm_guard_distance(guard, z, NULL) / guard->radius;
    }
}
