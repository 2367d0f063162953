/* Writes runs of the motor on a test bench, where the winding has a thermometer. */
#include "motor.h"

#include <stdio.h>

static int record(const char *path, int first_run, int runs)
{
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        return 1;
    }
    fputs("run,current,air,winding\n", file);
    for (int run = first_run; run < first_run + runs; run++) {
        motor m = motor_start((uint32_t)run);
        for (int t = 0; t < 1500; t++) {
            motor_step(&m);
            fprintf(file, "%d,%.2f,%.2f,%.2f\n", run, m.current, m.air,
                    m.winding + motor_random(&m) - 0.5f);
        }
    }
    return fclose(file) != 0;
}

int main(void)
{
    return record("runs.csv", 1, 4) || record("later.csv", 5, 1);
}
