#include "compile/cost.h"

#include "base/context.h"

#include <string.h>

const char *const slm_board_names[SLM_BOARDS] = {"cortex-m0", "cortex-m4f", "avr", "riscv32"};
const char *const slm_layout_names[2] = {"size", "speed"};

enum { BYTES, CALL, ITEM, TERM, COLUMNS };

static const struct price {
    const char *name, *shared;
    double of[COLUMNS][SLM_BOARDS];
} prices[] = {
#include "compile/prices.def"
    {"", "", {{0}}}};

static const struct price *price_of(const char *name)
{
    const struct price *row = prices;
    while (*row->name && strcmp(row->name, name) != 0)
        row++;
    return row;
}

slm_cost slm_work_cost(slm_work work, slm_board board)
{
    const struct price *row = price_of(work.name);
    return (slm_cost){work.written * row->of[BYTES][board], work.calls * row->of[CALL][board] +
                                                                work.items * row->of[ITEM][board] +
                                                                work.terms * row->of[TERM][board]};
}

static slm_work *add(slm_workload *load, slm_work work)
{
    for (slm_work *sum = load->work; sum < load->work + load->count; sum++)
        if (strcmp(sum->name, work.name) == 0) {
            sum->written += work.written;
            sum->calls += work.calls;
            sum->items += work.items;
            sum->terms += work.terms;
            return sum;
        }
    SLM_ASSERT(load->count < SLM_MAX_WORK);
    slm_work *added = &load->work[load->count++];
    *added = work;
    for (const char *name = price_of(work.name)->shared; *name; name += strspn(name, " ")) {
        slm_work shared = {0};
        size_t length = strcspn(name, " ");
        memcpy(shared.name, name, length);
        slm_add_function(load, shared);
        name += length;
    }
    return added;
}

void slm_add_work(slm_workload *load, slm_work work)
{
    if (work.written > 0 || work.calls > 0 || work.items > 0 || work.terms > 0)
        add(load, work);
}

void slm_add_function(slm_workload *load, slm_work work)
{
    add(load, work)->written = 1;
}

slm_cost slm_workload_cost(const slm_workload *load, slm_board board, bool doubles)
{
    slm_cost total = {0};
    slm_cost wider = slm_work_cost((slm_work){"double over float", 1, .calls = 1}, board);
    for (const slm_work *work = load->work; work < load->work + load->count; work++) {
        slm_cost own = slm_work_cost(*work, board);
        bool real = !strcmp(work->name, "floats") || strstr(price_of(work->name)->shared, "floats");
        total.flash += own.flash * (doubles && real ? wider.flash : 1);
        total.instructions += own.instructions * (doubles && real ? wider.instructions : 1);
    }
    return total;
}
