/* Features of several windows at once, one in each lane of a vector. */
#ifndef SLM_WINDOW_LANES_H
#define SLM_WINDOW_LANES_H

#include "simd/isa.h"
#include "window/feature.h"

enum { SLM_LANES = 16 };

typedef struct {
    /* `x` is channels x length x SLM_LANES, and `out` is count x SLM_LANES. `scratch` holds
     * SLM_MAX_PLACES x SLM_LANES. Neighbours that share a kernel share its outputs. */
    void (*features)(const slm_feature *features, size_t count, const int16_t *x, size_t length,
                     int32_t *scratch, int16_t *out);

    /* For `z` (rows x width, row by row): out = sum over rows of factor[row] x z[row], or x its
     * square. Rows whose factor is 0 cost nothing. */
    void (*combine)(const int8_t *z, size_t rows, size_t width, const float *factor, bool squared,
                    float *out);
} slm_lane_table;

SLM_DECLARE_PER_ISA(slm_lane_table, slm_lanes);

#endif
