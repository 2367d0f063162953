/* A pump monitor with no floating point. See the Makefile for pump.h. */
#include "board.h"
#include "pump.h"

/* What the sensors report: thousandths of the units in pump.csv. */
typedef struct {
    int32_t rpm, flow, mount, vib_1x, vib_2x, vib_high, kurtosis, bearing_c, room_c;
} reading;

#define THOUSANDTHS(name, value)                                                                   \
    ((value) == PUMP_MISSING ? PUMP_MISSING                                                        \
                             : (int32_t)(((value)-1000 * (int64_t)PUMP_OFFSET_IN_##name) *         \
                                         PUMP_SCALE_IN_##name / 1000))

/* Three rows of pump.csv, and a worn bearing. In the first, the temperature probe has dropped out.
 */
static const reading readings[] = {
    {2092000, 24300, PUMP_IS_MOUNT_RUBBER, 1264, 454, 654, 3120, PUMP_MISSING, 23800},
    {2823000, 23300, PUMP_IS_MOUNT_RIGID, 4721, 800, 1207, 2650, 57000, 19800},
    {2418000, 34100, PUMP_IS_MOUNT_RUBBER, 1677, 1631, 645, 2620, 57100, 24300},
    {2400000, 31000, PUMP_IS_MOUNT_RIGID, 1050, 560, 1200, 4900, 60000, 21000},
};

static int diagnose(const reading *r, int32_t probabilities[PUMP_OUTPUTS])
{
    int32_t in[PUMP_INPUTS];
    in[PUMP_IN_RPM] = THOUSANDTHS(RPM, r->rpm);
    in[PUMP_IN_MOUNT] = r->mount;
    in[PUMP_IN_VIB_1X] = THOUSANDTHS(VIB_1X, r->vib_1x);
    in[PUMP_IN_VIB_2X] = THOUSANDTHS(VIB_2X, r->vib_2x);
    in[PUMP_IN_VIB_HIGH] = THOUSANDTHS(VIB_HIGH, r->vib_high);
    /* Training leaves out inputs that do not help, and their names with them. */
#ifdef PUMP_IN_FLOW_M3H
    in[PUMP_IN_FLOW_M3H] = THOUSANDTHS(FLOW_M3H, r->flow);
#endif
#ifdef PUMP_IN_KURTOSIS
    in[PUMP_IN_KURTOSIS] = THOUSANDTHS(KURTOSIS, r->kurtosis);
#endif
#ifdef PUMP_IN_BEARING_C
    in[PUMP_IN_BEARING_C] = THOUSANDTHS(BEARING_C, r->bearing_c);
#endif
#ifdef PUMP_IN_ROOM_C
    in[PUMP_IN_ROOM_C] = THOUSANDTHS(ROOM_C, r->room_c);
#endif
    return pump_predict_q(in, probabilities);
}

int main(void)
{
    static const char *const states[] = PUMP_OUTPUT_NAMES;
    if (pump_self_test() != 0) {
        board_print("self-test failed\n");
        return 1;
    }
    for (unsigned k = 0; k < sizeof readings / sizeof *readings; k++) {
        int32_t probabilities[PUMP_OUTPUTS];
        int state = diagnose(&readings[k], probabilities);
        board_print(states[state]);
        board_print(" ");
        board_print_number(probabilities[state] * 1000 / PUMP_ONE, 3);
        board_print("\n");
    }
    return 0;
}
