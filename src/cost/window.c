#include "cost/window.h"

#include "runtime/window.h"

slm_cost slm_window_feature_cost(slm_board board, int statistic, int size, int count)
{
    (void)board;
    if (statistic == SLM_RT_BAND)
        return (slm_cost){2 * (SLM_RT_HEADING + 1), 100 + count * (30 + 50.0 * (1 << size))};
    return (slm_cost){2 * (SLM_RT_HEADING + size), 60 + count * (16 + 6.0 * size)};
}

double slm_window_code_bytes(slm_board board, bool bands)
{
    (void)board;
    return bands ? 700 : 400;
}

slm_cost slm_stream_cost(slm_board board, size_t length, size_t hop, size_t channels)
{
    (void)board;
    return (slm_cost){200, (double)(hop * (40 + 10 * channels) + length * channels * 3)};
}
