#include "fit/dynamic/discord.h"

#include "base/random.h"

/* A pulse is this share of a channel's change over so many samples, somewhere else in the log. */
#define PULSE_SHARE 0.5
enum { PULSE_LENGTH = 32, STEPS_A_POLL = 4096 };

slimelm_status slm_disturb_tape(const slm_tape *tape, uint64_t seed, slm_tape *out, slm_ctx *ctx)
{
    slm_random random = slm_random_start(seed, "pulses", 0);
    size_t rows = tape->series->rows, channels = tape->channels;
    size_t ahead = rows / 4 + slm_random_below(&random, rows / 2 + 1);
    float *x;
    *out = *tape;
    out->memory = (slm_arena){0};
    SLM_NEW(ctx, &out->memory, x, rows * channels);
    for (size_t row = 0; row < rows; row++) {
        const float *from = tape->x + (row + ahead) % rows * channels;
        const float *to = tape->x + (row + ahead + PULSE_LENGTH) % rows * channels;
        for (size_t c = 0; c < channels; c++)
            x[row * channels + c] =
                (float)(tape->x[row * channels + c] + PULSE_SHARE * (to[c] - from[c]));
    }
    out->x = x;
    return SLIMELM_OK;
}

slimelm_status slm_measure_discord(const slm_trainee *trainees, size_t count, const slm_tape *tape,
                                   double *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_player players[SLM_MOST_FOLDS];
    size_t outputs = tape->series->outputs;
    double sum = 0;
    for (size_t f = 0; f < count; f++)
        SLM_TRY(slm_player_create(&trainees[f].circuit, &scratch, &players[f], ctx));
    for (size_t t = 0; t < tape->count; t++) {
        const slm_tick *step = &tape->steps[t];
        if (t % STEPS_A_POLL == 0)
            SLM_TRY(slm_poll(ctx));
        for (slm_player *p = players; p < players + count; p++) {
            slm_play(p, tape, step, step->uses);
            for (const slm_player *q = players; step->uses && q < p; q++)
                for (size_t k = 0; k < outputs; k++)
                    sum += pow(p->z[slm_first_output(p->circuit) + k] -
                                   q->z[slm_first_output(q->circuit) + k],
                               2);
        }
    }
    *out = sum / (double)slm_max(count * (count - 1) * outputs * tape->scored, 1);
    return SLIMELM_OK;
}
