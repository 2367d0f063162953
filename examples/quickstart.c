/* Trains on arrays and predicts: is a point inside a circle?
 *
 *   cc quickstart.c $(pkg-config --cflags --libs slimelm) */
#include <slimelm/slimelm.h>
#include <stdio.h>

enum { SIDE = 20, ROWS = SIDE * SIDE };

int main(void)
{
    double x[2 * ROWS], y[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        size_t row = i / SIDE, column = i % SIDE;
        double a = x[2 * i] = (double)row - 9.5, b = x[2 * i + 1] = (double)column - 9.5;
        y[i] = a * a + b * b < 49;
    }

    slimelm_model *model;
    slimelm_error err;
    const double points[] = {1, 2, 9, -8};
    double p[4];
    if (slimelm_train_array(x, ROWS, 2, y, 1, NULL, &model, &err) != SLIMELM_OK ||
        slimelm_predict_array(model, points, 2, 2, p, &err) != SLIMELM_OK) {
        fprintf(stderr, "%s\n", err.message);
        slimelm_model_free(model);
        return 1;
    }
    printf("P(inside) is %.3f at (1, 2) and %.3f at (9, -8), from %zu nodes\n", p[1], p[3],
           slimelm_model_nodes(model));
    slimelm_model_free(model);
    return p[1] > 0.5 && p[3] < 0.5 ? 0 : 1;
}
