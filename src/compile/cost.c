#include "compile/cost.h"

#include <stdio.h>
#include <string.h>

const char *const slm_board_names[SLM_BOARDS] = {"cortex-m0", "cortex-m4f", "avr", "riscv32"};
const char *const slm_layout_names[2] = {"size", "speed"};

static const struct {
    const char *name;
    float flash[SLM_BOARDS], instructions[SLM_BOARDS];
} prices[] = {
#include "compile/prices.def"
};

void slm_bill_add(slm_bill *bill, const char *stem, const char *ending, double written, double run)
{
    struct slm_priced added = {.written = written, .run = run};
    snprintf(added.name, sizeof added.name, "%s%s", stem, ending);
    for (struct slm_priced *part = bill->parts; part < bill->parts + bill->count; part++)
        if (strcmp(part->name, added.name) == 0) {
            part->written += written;
            part->run += run;
            return;
        }
    if (bill->count < SLM_MAX_PRICED)
        bill->parts[bill->count++] = added;
}

slm_cost slm_price(const char *name, slm_board board)
{
    for (size_t k = 0; k < sizeof prices / sizeof *prices; k++)
        if (strcmp(prices[k].name, name) == 0)
            return (slm_cost){prices[k].flash[board], prices[k].instructions[board]};
    return (slm_cost){0};
}

slm_cost slm_bill_cost(const slm_bill *bill, slm_board board)
{
    slm_cost total = {0};
    for (const struct slm_priced *part = bill->parts; part < bill->parts + bill->count; part++) {
        slm_cost each = slm_price(part->name, board);
        total.flash += part->written * each.flash;
        total.instructions += part->run * each.instructions;
    }
    return total;
}
