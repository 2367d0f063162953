/* Writes two minutes of each simulated activity, as idle.csv, walk.csv, run.csv and stairs.csv. */
#include "activity/sensor.h"

#include <stdio.h>

int main(void)
{
    static const char *const names[] = ACTIVITY_NAMES;
    sensor wrist = {.random = 1};
    for (int activity = 0; activity < ACTIVITIES; activity++) {
        char path[32];
        snprintf(path, sizeof path, "%s.csv", names[activity]);
        FILE *file = fopen(path, "w");
        if (!file) {
            perror(path);
            return 1;
        }
        fputs("time_ms,x,y,z\n", file);
        for (int t = 0; t < 120 * 50; t++) {
            int16_t xyz[3];
            sensor_read(&wrist, activity, xyz);
            fprintf(file, "%d,%d,%d,%d\n", 20 * t, xyz[0], xyz[1], xyz[2]);
        }
        if (fclose(file) != 0) {
            perror(path);
            return 1;
        }
    }
    return 0;
}
