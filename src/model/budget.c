#include "model/budget.h"

#include "base/store.h"

slimelm_status slm_model_set_budget(slimelm_model *model, struct slm_budget budget, slm_ctx *ctx)
{
    SLM_COPY(ctx, &model->memory, model->budget, &budget, 1);
    return SLIMELM_OK;
}

static json_t *save(const slimelm_model *model)
{
    const struct slm_budget *b = model->budget;
    return json_pack("{sI sI sI sI ss ss}", "bytes", (json_int_t)b->bytes, "flash",
                     (json_int_t)b->flash, "instructions", (json_int_t)b->instructions, "ram",
                     (json_int_t)b->ram, "board", slm_board_names[b->board], "optimise",
                     slm_layout_names[b->speed]);
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    struct slm_budget b = {0};
    int board = 0, speed = 0;
    SLM_TRY(slm_load_count(object, "bytes", SIZE_MAX, &b.bytes, ctx));
    SLM_TRY(slm_load_count(object, "flash", SIZE_MAX, &b.flash, ctx));
    SLM_TRY(slm_load_count(object, "instructions", SIZE_MAX, &b.instructions, ctx));
    if (json_object_get(object, "ram"))
        SLM_TRY(slm_load_count(object, "ram", SIZE_MAX, &b.ram, ctx));
    SLM_TRY(slm_load_choice(object, "board", slm_board_names, SLM_BOARDS, &board, ctx));
    SLM_TRY(slm_load_choice(object, "optimise", slm_layout_names, 2, &speed, ctx));
    b.board = (slm_board)board;
    b.speed = speed;
    return slm_model_set_budget(model, b, ctx);
}

const slm_stage slm_stage_budget = {.name = "budget", .save = save, .load = load};
