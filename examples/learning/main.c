/* Learns an installed pump from ten labelled readings of each state, and keeps what it learnt. */
#include "board.h"
#include "model.h"
#include "site.h"

#include <string.h>

static model_learner learner;
static unsigned char eeprom[sizeof learner]; /* stands in for memory that outlasts a restart */

static void report(const char *when)
{
    int right = 0;
    for (int row = TAUGHT; row < TAUGHT + TESTED; row++) {
        float p[MODEL_OUTPUTS];
        right += model_learner_predict(&learner, site[row].in, p) == site[row].state;
    }
    board_print(when);
    board_print_number(1000 * right / TESTED, 1);
    board_print("% right\n");
}

/* What firmware does at every start. Blank, damaged or foreign state is refused. */
static void restore(void)
{
    float p[MODEL_OUTPUTS];
    memcpy(&learner, eeprom, sizeof learner);
    if (model_learner_predict(&learner, site[0].in, p) == MODEL_BAD_STATE)
        model_learner_reset(&learner);
}

int main(void)
{
    restore();
    report("from the factory: ");
    for (int row = 0; row < TAUGHT; row++) {
        float truth[MODEL_OUTPUTS] = {0};
        truth[site[row].state] = 1;
        if (model_learn(&learner, site[row].in, truth) != 0)
            board_print("a reading was refused\n");
    }
    memcpy(eeprom, &learner, sizeof learner);
    restore();
    report("after learning and a restart: ");
    eeprom[100] ^= 1;
    restore();
    report("after damage to the saved state: ");
    return 0;
}
