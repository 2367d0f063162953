/* A predictor for harness.c that takes an image in pieces, and then runs it. A row is a command, a
 * count, and words of data. runtime.h is what `slimelm --generate runtime` prints. */
#include "runtime.h"

#include <string.h>

enum { START, APPEND, CHECK, STEP, UNFAMILIAR, FAULTS, LEARN, LEARNER_PREDICT };
#ifdef __arm__ /* a micro:bit has 16 KB */
enum { IMAGE_WORDS = 2048, MEMORY_WORDS = 1280 };
#else
enum { IMAGE_WORDS = 16384, MEMORY_WORDS = 16384 };
#endif

static uint32_t image[IMAGE_WORDS];
static int32_t memory[MEMORY_WORDS];
static size_t size;

int subject(const int32_t *in, int32_t *out);

static int check(int32_t *out)
{
    slimelm_image_info info = {0};
    int refusal = slimelm_image_check(image, size, &info);
    memcpy(out, &info, sizeof info);
    if (refusal || info.memory > sizeof memory)
        return refusal ? refusal : -1;
    memset(memory, 0xa5, sizeof memory);
    slimelm_image_reset(image, memory);
#if SLIMELM_WITH_FLOAT
    slimelm_image_learner_reset(image, memory);
#endif
    return 0;
}

int subject(const int32_t *in, int32_t *out)
{
    const int32_t *data = in + 2;
    size_t count = (size_t)in[1];
    if (in[0] == STEP)
        return slimelm_image_step(image, memory, data, out);
    if (in[0] == UNFAMILIAR)
        return slimelm_image_unfamiliar(image, memory);
    if (in[0] == FAULTS)
        return (int)slimelm_image_faults(image, memory);
    if (in[0] == CHECK)
        return check(out);
#if SLIMELM_WITH_FLOAT
    const float *raw = (const float *)(const void *)data;
    if (in[0] == LEARN)
        return slimelm_image_learn(image, memory, count ? raw : NULL, count, raw + count);
    if (in[0] == LEARNER_PREDICT)
        return slimelm_image_learner_predict(image, memory, count ? raw : NULL, count,
                                             (float *)(void *)out);
#endif
    size = in[0] == START ? 0 : size;
    if (size + count > sizeof image)
        return -1;
    memcpy((char *)image + size, data, count);
    size += count;
    return 0;
}
