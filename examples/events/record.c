/* Writes ten minutes of each of three simulated days, as day1.csv, day2.csv and day3.csv, and the
 * times of their falls as falls.txt. */
#include "fall/wrist.h"

#include <stdio.h>

int main(void)
{
    FILE *falls = fopen("falls.txt", "w");
    if (!falls) {
        perror("falls.txt");
        return 1;
    }
    fputs("recording,start,end,label\n", falls);
    for (int day = 1; day <= 3; day++) {
        char path[32];
        wrist wearer = {.random = (uint32_t)day, .length = 200};
        snprintf(path, sizeof path, "day%d.csv", day);
        FILE *file = fopen(path, "w");
        if (!file) {
            perror(path);
            return 1;
        }
        fputs("time_ms,x,y,z\n", file);
        for (int t = 0; t < 600 * WRIST_RATE || wearer.doing != RESTING || wearer.age < 120; t++) {
            int16_t xyz[3];
            wrist_read(&wearer, xyz);
            fprintf(file, "%d,%d,%d,%d\n", t * 1000 / WRIST_RATE, xyz[0], xyz[1], xyz[2]);
            if (wearer.doing == FALLING && wearer.age == 0)
                fprintf(falls, "day%d,%.2f,%.2f,fall\n", day, (double)t / WRIST_RATE,
                        (double)(t + FALL_SAMPLES) / WRIST_RATE);
        }
        if (fclose(file) != 0) {
            perror(path);
            return 1;
        }
    }
    return fclose(falls) != 0;
}
