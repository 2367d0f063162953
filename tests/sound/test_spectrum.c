/* The spectrum's integers against a Fourier transform by its definition, and the patches' gradient
 * against differences. */
#include "fit/spectrum/network.h"
#include "fit/spectrum/shape.h"
#include "support/support.h"

#define TURN 6.283185307179586

static slm_spectrum shape_for(size_t length, size_t shape)
{
    static slm_channel channel = {.scale = 1};
    slm_front front = {
        .length = length, .hop = length / 2, .channel_count = 1, .channels = &channel};
    return slm_spectrum_shape(&front, shape);
}

static double amplitude(const int16_t *x, size_t size, size_t bin)
{
    double real = 0, imaginary = 0, n = (double)size;
    for (size_t t = 1; t < size; t++) {
        double step = (x[t] - x[t - 1]) * 4 * (double)t * (n - (double)t) / (n * n);
        real += step * cos(TURN * (double)(bin * t) / n);
        imaginary += step * sin(TURN * (double)(bin * t) / n);
    }
    return hypot(real, imaginary);
}

static double exact_level(const slm_spectrum *s, const int16_t *x, size_t band)
{
    const uint8_t *up = s->runs + SLM_RT_RUN_BYTES * band, *down = up + SLM_RT_RUN_BYTES;
    size_t peak = (size_t)round(slm_band_centre(s, band) * (double)s->frame);
    double sum = 0;
    for (size_t k = 0; k < up[0]; k++)
        sum += (double)(k * up[1]) * amplitude(x, s->frame, peak - up[0] + k);
    for (size_t k = 0; k < down[0]; k++)
        sum += (double)((down[0] - k) * down[1]) * amplitude(x, s->frame, peak + k);
    return 12 * log2(0x1p15 * sum) - SLM_RT_LEAST_FLOOR - down[2];
}

/* From a whisper on a large offset to the ends of 16 bits, at every size of frame. */
static void levels_are_those_of_a_fourier_transform(void **state)
{
    (void)state;
    slm_random random = slm_random_start(1, "levels", 0);
    for (size_t length = 512; length <= 16384; length *= 2)
        for (int size = 20; size <= 20000; size *= 10) {
            slm_spectrum s = shape_for(length, SLM_BARE_SHAPE);
            int16_t x[SLM_MAX_FRAME];
            uint8_t levels[SLM_MAX_BANDS];
            double cycles = slm_random_uniform(&random, 0.02, 0.48);
            assert_int_equal(s.frame, length / 32);
            for (size_t t = 0; t < s.frame; t++)
                x[t] = (int16_t)(2000 + size * (slm_random_uniform(&random, -0.5, 0.5) +
                                                sin(TURN * cycles * (double)t)));
            slm_frame_levels(&s, x, 0, levels);
            for (size_t b = 0; b < s.bands; b++) /* a decibel and a half */
                assert_true(fabs(levels[b] - fmax(exact_level(&s, x, b), 0)) <= 3);
        }
}

/* Half of the sum of the squared scores. The pass is left ready to go backward. */
static double loss_of(const slm_patch_kernel_table *kernels, const slm_patch_network *network,
                      slm_patch_pass *pass)
{
    double sum = 0;
    kernels->forward(&network->numbers, pass);
    for (size_t k = 0; k < network->outputs * SLM_CLIP_LANES; k++)
        sum += pass->scores[k] * pass->scores[k] / 2;
    return sum;
}

static void check_gradient(const slm_patch_kernel_table *kernels, slm_patch_network *network,
                           slm_patch_pass *pass, const float *part, size_t count)
{
    const float nudge = 1e-3F;
    double error = 0, size = 0;
    loss_of(kernels, network, pass);
    kernels->backward(&network->numbers, pass);
    for (size_t k = (size_t)(part - network->numbers.all), end = k + count; k < end; k += 5) {
        float *number = &network->numbers.all[k], own = *number, slope = pass->gradient.all[k];
        *number = own + nudge;
        double above = loss_of(kernels, network, pass);
        *number = own - nudge;
        double below = loss_of(kernels, network, pass);
        *number = own;
        error = hypot(error, (above - below) / (2 * nudge) - slope);
        size = hypot(size, slope);
    }
    assert_true(error < 0.15 * size); /* a nudge crosses some rectifiers' corners */
}

static void the_gradient_is_that_of_the_loss(void **state)
{
    (void)state;
    SLM_ENTER(ctx, NULL, &test_error);
    SLM_SCOPED(slm_patch_network, network, slm_patch_network_free);
    slm_spectrum s = shape_for(160, SLM_BARE_SHAPE + 2);
    slm_random random = slm_random_start(1, "gradient", 0);
    slm_patch_pass pass;
    assert_ok(slm_patch_network_create(&s, NULL, 2, 1, &network, ctx));
    assert_ok(slm_patch_pass_create(&network, &network.memory, &pass, ctx));
    for (size_t k = 0; k < s.bands * s.frames * SLM_CLIP_LANES; k++)
        pass.values[0][k] = (float)slm_random_uniform(&random, -1, 1);
    for (size_t k = 0; k < 2 * s.feature_count; k++)
        network.numbers.head[k] = (float)slm_random_uniform(&random, -0.2, 0.2);
    for (slm_isa isa = 0; isa <= slm_best_isa(); isa++) {
        const slm_patch_kernel_table *kernels = slm_patch_kernels_for(isa);
        for (size_t k = 0; k < s.layer_count; k++) /* from its filters to its biases */
            check_gradient(
                kernels, &network, &pass, network.numbers.layers[k].filters,
                (size_t)(network.numbers.layers[k].mean - network.numbers.layers[k].filters));
        check_gradient(kernels, &network, &pass, network.numbers.head, 2 * s.feature_count + 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_are_those_of_a_fourier_transform),
        cmocka_unit_test(the_gradient_is_that_of_the_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
