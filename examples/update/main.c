/* Starts with the model in its flash, and takes others over its serial port. A new image goes into
 * the slot that is not in use, so whatever goes wrong with it, the old one still runs. */
#include "first.h"
#include "model.h"
#include "readings.h"
#include "runtime.h"
#include "serial.h"

enum { SLOT_BYTES = 4096, MEMORY_BYTES = 1024 };

/* Each union aligns an image as the runtime needs. */
static const union {
    uint32_t aligned;
    uint8_t bytes[sizeof(uint8_t[]){FIRST}];
} first = {.bytes = {FIRST}};
static union {
    uint32_t aligned;
    uint8_t bytes[SLOT_BYTES];
} slots[2];

static int32_t memory[MEMORY_BYTES / sizeof(int32_t)];
static const void *running;

/* Returns NULL once the image is the one that runs, or else why it is not. */
static const char *switch_to(const void *image, size_t size)
{
    slimelm_image_info info;
    int refusal = slimelm_image_check(image, size, &info);
    if (refusal == SLIMELM_IMAGE_WRONG_SIZE || refusal == SLIMELM_IMAGE_DAMAGED)
        return "it did not arrive whole";
    if (refusal != 0)
        return "this runtime cannot run it";
    if (info.interface != MODEL_INTERFACE || info.inputs != MODEL_INPUTS ||
        info.outputs != MODEL_OUTPUTS)
        return "it has another interface";
    if (info.memory > sizeof memory)
        return "it needs more memory";
    running = image;
    slimelm_image_reset(running, memory);
    return NULL;
}

/* Prints the class of each reading, and its probability in whole per cent, up to 99. */
static void classify(void)
{
    static const char *const names[] = MODEL_OUTPUT_NAMES;
    for (int row = 0; row < READINGS && row < 4; row++) {
        int32_t probabilities[MODEL_OUTPUTS] = {0};
        int best = slimelm_image_step(running, memory, readings[row], probabilities);
        if (best < 0 || best >= MODEL_OUTPUTS) /* a safe image can still be a wrong one */
            continue;
        uint32_t percent = (uint32_t)probabilities[best] * 100 / SLIMELM_IMAGE_ONE;
        percent = percent < 99 ? percent : 99;
        serial_print("  ");
        serial_print(names[best]);
        serial_print((char[]){' ', (char)('0' + percent / 10), (char)('0' + percent % 10), '%', 0});
    }
    serial_print("\n");
}

int main(void)
{
    serial_start();
    if (switch_to(first.bytes, sizeof first.bytes) != NULL)
        return 1;
    serial_print("running the first model\n");
    for (;;) {
        classify();
        uint8_t *spare = slots[running == slots[0].bytes].bytes;
        size_t size = serial_receive(spare, SLOT_BYTES);
        if (size == 0) /* an empty frame ends the demonstration */
            return 0;
        const char *why = size > SLOT_BYTES ? "it is too large" : switch_to(spare, size);
        serial_print(why ? "refused an image: " : "switched to a new model");
        serial_print(why ? why : "");
        serial_print("\n");
    }
}
