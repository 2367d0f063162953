/* Both C and C++. Learns y = 2x + 1.5, and prints the prediction at x = 0.5. */
#include <slimelm/slimelm.h>
#include <stdio.h>

enum { ROWS = 40 };

int main(void)
{
    double x[ROWS], y[ROWS], at = 0.5, predicted;
    for (int i = 0; i < ROWS; i++) {
        x[i] = (double)i / ROWS;
        y[i] = 2 * x[i] + 1.5;
    }
    slimelm_model *model;
    slimelm_error err;
    if (slimelm_train_array(x, ROWS, 1, y, 1, NULL, &model, &err) != SLIMELM_OK ||
        slimelm_predict_array(model, &at, 1, 1, &predicted, &err) != SLIMELM_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    printf("%.1f\n", predicted);
    slimelm_model_free(model);
    return 0;
}
