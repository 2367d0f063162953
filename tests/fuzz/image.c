/* The fuzzer of the runtime: an image that passes the check must run within its bytes and its
 * memory, whatever that holds. The size and the checksum are put right first, so that changes reach
 * the verifier. runtime.h is what `slimelm --generate runtime` prints.
 *
 * With -DSEEDED it needs no libFuzzer: `image ROUNDS FILE...` makes its own changes to each file.
 */
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_BYTES = 28, STEPS = 48, WORD = 4 };

static uint32_t draw(uint32_t *state)
{
    *state = *state * 1664525U + 1013904223U;
    return *state ^ *state >> 15;
}

/* Mostly small numbers or extremes, which random bits would seldom give. */
static int32_t draw_value(uint32_t *state)
{
    static const int32_t extremes[] = {INT32_MIN, INT32_MAX, INT16_MIN, INT16_MAX, -1, 0x7fc00000};
    uint32_t bits = draw(state);
    return bits % 4 == 0 ? extremes[bits / 4 % 6] : (int32_t)draw(state) >> bits / 4 % 32;
}

static void fill(int32_t *words, size_t count, uint32_t *state)
{
    for (size_t k = 0; k < count; k++)
        words[k] = draw_value(state);
}

/* Every array has its exact size, so that the sanitizer sees any step past it. The later steps
 * find rubbish in some words of memory, and then in all. */
static void exercise(const void *image, slimelm_image_info info, uint32_t state)
{
    size_t raw = ((const slimelm_image_header_ *)image)->raw, words = info.memory / WORD;
    int32_t *memory = malloc(info.memory), *in = calloc(info.inputs, WORD);
    void *out = calloc(info.outputs, WORD);
    float *row = calloc(raw, WORD), *truth = calloc(info.outputs, WORD);
    fill(memory, words, &state);
    slimelm_image_reset(image, memory);
    slimelm_image_learner_reset(image, memory);
    for (int step = 0; step < STEPS; step++) {
        for (size_t k = 0; step >= STEPS * 3 / 4 && k <= words / 8; k++)
            memory[draw(&state) % words] = draw_value(&state);
        fill(memory, step >= STEPS - 4 ? words : 0, &state);
        fill(in, info.inputs, &state);
        slimelm_image_step(image, memory, in, out);
        slimelm_image_faults(image, memory);
        if (step % 8 > 0)
            continue;
        slimelm_image_unfamiliar(image, memory);
        for (size_t k = 0; k < raw; k++)
            row[k] = (float)draw_value(&state) / 0x1p30F;
        if (info.outputs > 0)
            truth[0] = 1;
        slimelm_image_learn(image, memory, row, raw, truth);
        slimelm_image_learner_predict(image, memory, step % 16 ? row : NULL, raw, out);
    }
    free(memory), free(in), free(out), free(row), free(truth);
}

static int passes(const uint8_t *data, size_t size)
{
    if (size < HEADER_BYTES)
        return slimelm_image_check(data, size, NULL) == 0;
    uint8_t *image = malloc(size);
    slimelm_image_header_ *header = (void *)image;
    slimelm_image_info info;
    memcpy(image, data, size);
    header->size = (uint16_t)size;
    header->checksum = slimelm_image_checksum_(image, size);
    int passed = slimelm_image_check(image, size, &info) == 0;
    if (passed)
        exercise(image, info, header->checksum);
    free(image);
    return passed;
}

#ifndef SEEDED
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    passes(data, size);
    return 0;
}
#else
/* Changes a few 16-bit words, half of them among the first, where the code is. */
static size_t change(uint16_t *words, size_t size, uint32_t *state)
{
    for (uint32_t left = 1 + draw(state) % 3; left > 0; left--) {
        size_t among = draw(state) % 2 && size > 256 ? 128 : size / 2;
        uint16_t *word = &words[draw(state) % among];
        uint32_t how = draw(state) % 4;
        *word = (uint16_t)(how == 0   ? *word + draw(state) % 9 - 4
                           : how == 1 ? *word ^ 1U << draw(state) % 16
                           : how == 2 ? words[draw(state) % among]
                                      : (uint32_t)draw_value(state));
    }
    return draw(state) % 16 ? size : size - draw(state) % size;
}

/* Prints how many changed images passed. */
int main(int count, char **words)
{
    static uint16_t given[1 << 15], changed[1 << 15];
    long passed = 0;
    uint32_t state = 1;
    for (int k = 2; k < count; k++) {
        FILE *file = fopen(words[k], "rb");
        if (!file)
            return 1;
        size_t size = fread(given, 1, sizeof given, file);
        if (fclose(file) != 0 || size < HEADER_BYTES || !passes((uint8_t *)given, size))
            return 1;
        for (long round = strtol(words[1], NULL, 10); round > 0; round--) {
            memcpy(changed, given, size);
            passed += passes((uint8_t *)changed, change(changed, size, &state));
        }
    }
    printf("%ld\n", passed);
    return 0;
}
#endif
