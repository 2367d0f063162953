#include "stage/window/cost.h"

#include "device/window.h"

/* Bytes of code; then instructions for each feature, each place or block, and each tap or sample.
 */
typedef struct {
    double flash, feature, place, tap;
} feature_cost;

/* From bench/signal_costs.py. A plan with bands has the second code in place of the first. */
static const struct {
    feature_cost kernel, band;
    struct {
        double flash, sample, value,
            moved; /* instructions for each sample, value and value moved */
    } stream;
} boards[SLM_BOARDS] = {
    {{296, 70.9, 14.7, 8.0}, {584, 66.0, 46.7, 60.1}, {180, 36.8, 15.2, 12.2}},      /* M0 */
    {{280, 46.6, 13.4, 5.0}, {548, 42.8, 35.9, 35.2}, {148, 23.9, 13.9, 8.1}},       /* M4F */
    {{756, 191.1, 29.8, 24.0}, {1676, 174.5, 74.8, 331.3}, {436, 129.5, 28.8, 9.3}}, /* AVR */
    {{368, 51.0, 10.1, 7.0}, {704, 41.9, 48.4, 41.2}, {160, 56.6, 13.8, 12.0}},      /* RISC-V */
};

slm_cost slm_window_feature_cost(slm_board board, int statistic, int size, int count)
{
    bool band = statistic == SLM_RT_BAND;
    const feature_cost *c = band ? &boards[board].band : &boards[board].kernel;
    return (slm_cost){2 * (SLM_RT_HEADING + (band ? 1 : size)),
                      c->feature + count * (c->place + c->tap * (band ? 1 << size : size))};
}

double slm_window_code_bytes(slm_board board, bool bands)
{
    return bands ? boards[board].band.flash : boards[board].kernel.flash;
}

slm_cost slm_stream_cost(slm_board board, size_t length, size_t hop, size_t channels)
{
    double moved = length > hop ? (double)((length - hop) * channels) : 0;
    double pushes =
        (double)hop * (boards[board].stream.sample + boards[board].stream.value * (double)channels);
    return (slm_cost){boards[board].stream.flash, pushes + moved * boards[board].stream.moved};
}
