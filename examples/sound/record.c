/* Writes a second of WAV for each take, as sounds/SOUND_WHISTLER_TAKE.wav. The folder must exist.
 */
#include "whistles.h"

#include <stdio.h>

enum { TAKES = 4 };

static void put(FILE *file, uint32_t value, int bytes)
{
    for (int k = 0; k < bytes; k++)
        fputc((int)(value >> 8 * k & 255), file);
}

static int write_take(whistle *w, const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return 0;
    fputs("RIFF", file);
    put(file, 36 + 2 * RATE, 4);
    fputs("WAVEfmt ", file);
    put(file, 16, 4);
    put(file, 1, 2); /* integers */
    put(file, 1, 2); /* channel */
    put(file, RATE, 4);
    put(file, 2 * RATE, 4); /* bytes a second */
    put(file, 2, 2);        /* bytes a sample */
    put(file, 16, 2);       /* bits */
    fputs("data", file);
    put(file, 2 * RATE, 4);
    for (int t = 0; t < RATE; t++)
        put(file, (uint16_t)whistle_next(w), 2);
    return fclose(file) == 0;
}

int main(void)
{
    static const char *const sounds[] = SOUND_NAMES;
    static const char *const whistlers[] = {"ada", "ben", "cho", "dev", "eva"};
    whistle w = {.random = 1};
    for (int who = 0; who < (int)(sizeof whistlers / sizeof *whistlers); who++)
        for (int k = 0; k < SOUNDS * TAKES; k++) {
            char path[64];
            snprintf(path, sizeof path, "sounds/%s_%s_%d.wav", sounds[k / TAKES], whistlers[who],
                     k % TAKES);
            whistle_start(&w, k / TAKES, who);
            if (!write_take(&w, path)) {
                perror(path);
                return 1;
            }
        }
    return 0;
}
