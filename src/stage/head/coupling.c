#include "stage/head/coupling.h"

#include <math.h>

/* Solves A p = 1 by an LDL' factorisation of A's lower half (row by row), in place. */
static void solve_for_ones(double *a, size_t n, double *p)
{
    for (size_t i = 0; i < n; i++) {
        double *row = a + i * n;
        for (size_t j = 0; j < i; j++) /* row[j] becomes L_ij D_j */
            for (size_t k = 0; k < j; k++)
                row[j] -= row[k] * a[j * n + k];
        p[i] = 1;
        for (size_t j = 0; j < i; j++) {
            double l = row[j] / a[j * n + j];
            row[i] -= l * row[j];
            row[j] = l;
            p[i] -= l * p[j];
        }
    }
    for (size_t i = n; i-- > 0;) {
        p[i] /= a[i * n + i];
        for (size_t j = i + 1; j < n; j++)
            p[i] -= a[j * n + i] * p[j];
    }
}

void slm_couple(const double *r, size_t stride, size_t classes, double *work, double *p)
{
    for (size_t i = 0; i < classes; i++)
        work[i * classes + i] = 1;
    for (size_t i = 0; i < classes; i++)
        for (size_t j = i + 1; j < classes; j++, r += stride) {
            double first = fmin(fmax(*r, SLM_PAIR_CLIP), 1 - SLM_PAIR_CLIP), second = 1 - first;
            if (classes == 2) {
                p[0] = first;
                p[1] = second;
                return;
            }
            work[i * classes + i] += second * second;
            work[j * classes + j] += first * first;
            work[j * classes + i] = 1 - first * second;
        }
    solve_for_ones(work, classes, p);
    double total = 0;
    for (size_t i = 0; i < classes; i++)
        total += p[i] = fmax(p[i], 0); /* only rounding can make one negative */
    for (size_t i = 0; i < classes; i++)
        p[i] /= total;
}
