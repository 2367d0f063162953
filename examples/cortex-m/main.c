/* Checks the model, then classifies some readings. See the Makefile for model.h and readings.h. */
#include "board.h"
#include "model.h"
#include "readings.h"

int main(void)
{
    static const char *const names[] = MODEL_OUTPUT_NAMES;
    if (model_self_test() != 0) {
        board_print("self-test failed\n");
        return 1;
    }
    for (int row = 0; row < READINGS; row++) {
        float probabilities[MODEL_OUTPUTS];
        int best = model_predict(readings[row], probabilities);
        board_print(names[best]);
        board_print(" ");
        board_print_number((int32_t)(probabilities[best] * 1000 + 0.5f), 3);
        board_print("\n");
    }
    return 0;
}
