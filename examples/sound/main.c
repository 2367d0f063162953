/* Names whistles on a Cortex-M0, from a whistler whom the model has not heard. */
#include "board.h"
#include "model.h"
#include "whistles.h"

enum { NEW_WHISTLER = 5 };

int main(void)
{
    static const char *const truths[] = SOUND_NAMES, *const names[] = MODEL_OUTPUT_NAMES;
    static model_stream stream;
    whistle microphone = {.random = 2};
    if (model_self_test() != 0) {
        board_print("self-test failed\n");
        return 1;
    }
    for (int sound = 0; sound < SOUNDS; sound++) {
        model_reset(&stream);
        whistle_start(&microphone, sound, NEW_WHISTLER);
        for (int t = 0; t < MODEL_WINDOW; t++) {
            int16_t sample = whistle_next(&microphone);
            int32_t probabilities[MODEL_OUTPUTS];
            int best = model_push(&stream, &sample, probabilities);
            if (best == MODEL_WAITING)
                continue;
            board_print(truths[sound]);
            board_print(" -> ");
            board_print(names[best]);
            board_print(" ");
            board_print_number(probabilities[best] * 1000 / MODEL_ONE, 3);
            board_print("\n");
        }
    }
    return 0;
}
