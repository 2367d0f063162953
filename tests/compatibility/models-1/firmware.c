/* Uses every kind of name that exported C promises. Prints the answer for row 3 of rows.csv. */
#include "pump.h"

#include <stdio.h>
#include <string.h>

int main(void)
{
    static const char *const inputs[] = PUMP_INPUT_NAMES, *const states[] = PUMP_OUTPUT_NAMES;
    float in[PUMP_INPUTS] = {0}, out[PUMP_OUTPUTS];
    in[PUMP_IN_RPM] = 1920;
    in[PUMP_IN_FLOW_M3H] = 18.4f;
    in[PUMP_IN_MOUNT] = PUMP_IS_MOUNT_RIGID;
    in[PUMP_IN_VIB_1X] = 1.706f;
    in[PUMP_IN_VIB_2X] = 0.459f;
    in[PUMP_IN_VIB_HIGH] = 0.428f;
    in[PUMP_IN_KURTOSIS] = 2.99f;
    in[PUMP_IN_BEARING_C] = 48;
    in[PUMP_IN_ROOM_C] = 30.6f;
    int state = pump_predict(in, out);
    printf("%s", states[state]);
    for (int k = 0; k < PUMP_OUTPUTS; k++)
        printf(" %f", out[k]);

#if INTEGERS
    int32_t whole[PUMP_INPUTS], shares[PUMP_OUTPUTS], total = 0;
    for (int i = 0; i < PUMP_INPUTS; i++)
        whole[i] = PUMP_MISSING;
    whole[PUMP_IN_RPM] = (1920 - PUMP_OFFSET_IN_RPM) * PUMP_SCALE_IN_RPM;
    pump_predict_q(whole, shares);
    for (int k = 0; k < PUMP_OUTPUTS; k++)
        total += shares[k];
    if (total != PUMP_ONE)
        return 1;
#endif
    return pump_self_test() || state != PUMP_OUT_UNBALANCE ||
           strcmp(inputs[PUMP_IN_RPM], "rpm") != 0;
}
