/* Scores some readings of a pump. The model has never seen a fault. */
#include "board.h"
#include "model.h"
#include "readings.h"

int main(void)
{
    if (model_self_test() != 0) {
        board_print("self-test failed\n");
        return 1;
    }
    for (int row = 0; row < READINGS; row++) {
        float score[MODEL_OUTPUTS];
        board_print(model_predict(readings[row], score) ? "anomaly " : "normal ");
        board_print_number((int32_t)(score[0] * 100 + 0.5f), 2);
        board_print("\n");
    }
    return 0;
}
