/* Uses every kind of name that format 2 added. Prints "MODEL COLUMN VALUE" for the first row of
 * rows.csv, and for the first window of the samples on its standard input. */
#include "classes.h"
#include "hum.h"
#include "labels.h"
#include "normal.h"
#include "numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ROW(M)                                                                                     \
    {                                                                                              \
        [M##_IN_X1] = 0.5f, [M##_IN_X2] = 2.75f                                                    \
    }
#define WHOLE(M, INPUT, raw)                                                                       \
    ((int32_t)lroundf(((raw)-M##_OFFSET_IN_##INPUT) * M##_SCALE_IN_##INPUT))

static int classify_and_learn(void)
{
    static const char *const names[] = CLASSES_OUTPUT_NAMES;
    static classes_learner learner;
    float in[CLASSES_INPUTS] = ROW(CLASSES), out[CLASSES_OUTPUTS] = {0},
          truth[CLASSES_OUTPUTS] = {0};
    int32_t whole[CLASSES_INPUTS] = {
        [CLASSES_IN_X1] = WHOLE(CLASSES, X1, 0.5f), [CLASSES_IN_X2] = WHOLE(CLASSES, X2, 2.75f)};
    printf("classes prediction %s\n", names[classes_classify_q(whole)]);
    printf("classes unfamiliar %d\n", classes_unfamiliar(in));
    printf("classes unfamiliar %d\n", classes_unfamiliar_q(whole));
    int blank = classes_learner_predict(&learner, in, out);
    classes_learner_reset(&learner);
    truth[classes_learner_predict(&learner, in, out)] = 1;
    printf("classes p_c %f\n", out[CLASSES_OUT_C]);
    int refused = classes_learn(&learner, in, truth);
    in[CLASSES_IN_X1] = NAN;
    return refused || blank != CLASSES_BAD_STATE ||
           classes_learn(&learner, in, truth) != CLASSES_BAD_INPUT;
}

static void measure(void)
{
    float in[NUMBERS_INPUTS] = ROW(NUMBERS), lower[NUMBERS_OUTPUTS], upper[NUMBERS_OUTPUTS];
    numbers_interval(in, lower, upper);
    printf("numbers lower %f\nnumbers upper %f\n", lower[0], upper[0]);
}

static void label(void)
{
    float in[LABELS_INPUTS] = ROW(LABELS), out[LABELS_OUTPUTS];
    labels_predict(in, out);
    printf("labels p_high %f\n", out[LABELS_OUT_HIGH]);
}

static void watch(void)
{
    float in[NORMAL_INPUTS] = ROW(NORMAL), out[NORMAL_OUTPUTS];
    printf("normal prediction %s\n", normal_predict(in, out) == 1 ? "anomaly" : "normal");
    printf("normal score %f\n", out[0]);
}

static int listen(void)
{
    static const char *const names[] = HUM_OUTPUT_NAMES;
    static hum_stream stream;
    int16_t sample[HUM_CHANNELS] = {HUM_MISSING_SAMPLE};
    int32_t out[HUM_OUTPUTS];
    int best = HUM_WAITING, pushed = 0;
    char line[64];
    hum_reset(&stream);
    for (; best == HUM_WAITING && fgets(line, sizeof line, stdin); pushed++) {
        sample[HUM_IN_V] = (int16_t)WHOLE(HUM, V, strtof(line, NULL));
        best = hum_push(&stream, sample, out);
    }
    if (best == HUM_WAITING || pushed != HUM_WINDOW)
        return 1;
    printf("hum prediction %s\nhum p_a %f\n", names[best], out[HUM_OUT_A] / (double)HUM_ONE);
    return 0;
}

int main(void)
{
    measure();
    label();
    watch();
    return classify_and_learn() || listen() || CLASSES_INTERFACE == NUMBERS_INTERFACE ||
           classes_self_test() || numbers_self_test() || labels_self_test() || normal_self_test() ||
           hum_self_test();
}
