#include "cost/cost.h"

const char *const slm_board_names[SLM_BOARDS] = {"cortex-m0", "cortex-m4f", "avr", "riscv32"};
const char *const slm_layout_names[2] = {"size", "speed"};
