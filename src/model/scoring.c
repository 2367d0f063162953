#include "model/scoring.h"

#include "base/store.h"

#include <string.h>

static const char *const words[SLM_SCORED_KINDS] = {"unknown", "rows", "groups", "recordings",
                                                    "blocks",  "time", "table"};

const char *slm_score_holds_for(slm_scored_on on)
{
    static const char *const phrases[SLM_SCORED_KINDS] = {
        [SLM_SCORED_ON_ROWS] = "new rows from the same sources",
        [SLM_SCORED_ON_GROUPS] = "new sources like these",
        [SLM_SCORED_ON_RECORDINGS] = "new recordings of the same sources",
        [SLM_SCORED_ON_BLOCKS] = "other stretches of the same recordings",
        [SLM_SCORED_ON_LATER_ROWS] = "later rows from the same sources",
        [SLM_SCORED_ON_TABLE] = "rows like the separate ones"};
    return phrases[on];
}

slimelm_status slm_scoring_own(slm_scoring *scoring, size_t classes, slm_arena *arena, slm_ctx *ctx)
{
    if (scoring->name)
        SLM_COPY(ctx, arena, scoring->name, scoring->name, strlen(scoring->name) + 1);
    if (scoring->by_class)
        SLM_COPY(ctx, arena, scoring->by_class, scoring->by_class, classes);
    return SLIMELM_OK;
}

void slm_scoring_to_json(json_t **object, const slm_scoring *scoring, const slm_encoder *encoder)
{
    if (scoring->on != SLM_SCORED_UNKNOWN) {
        slm_json_set(object, "split", json_string(words[scoring->on]));
        slm_json_set(object, "holds_for", json_string(slm_score_holds_for(scoring->on)));
    }
    if (scoring->name)
        slm_json_set(object, "source", json_string(scoring->name));
    if (encoder && encoder->task == SLM_TASK_ANOMALY) {
        slm_json_set(object, "false_alarms", slm_json_number(scoring->false_alarms));
        slm_json_set(object, "recall", slm_json_number(scoring->recall));
        slm_json_set(object, "auc", slm_json_number(scoring->auc));
    }
    if (!encoder || !scoring->by_class)
        return;
    json_t *all = json_object();
    double total = 0, most = 0;
    for (size_t c = 0; c < encoder->class_count; c++) {
        const slm_class_score *score = &scoring->by_class[c];
        total += score->rows;
        most = fmax(most, score->rows);
        json_t *one = json_object();
        slm_json_set(&one, "rows", slm_json_number(score->rows));
        slm_json_set(&one, "recall", slm_json_number(score->recall));
        slm_json_set(&one, "precision", slm_json_number(score->precision));
        slm_json_set(&one, "confidence", slm_json_number(score->confidence));
        slm_json_set(&all, encoder->classes[c], one);
    }
    slm_json_set(object, "baseline_accuracy", slm_json_number(most / total));
    slm_json_set(object, "by_class", all);
}

slimelm_status slm_scoring_from_json(const json_t *object, const slm_encoder *encoder,
                                     slm_arena *arena, slm_scoring *out, slm_ctx *ctx)
{
    int on = SLM_SCORED_UNKNOWN;
    SLM_TRY(slm_load_choice(object, "split", words, SLM_SCORED_KINDS, &on, ctx));
    *out = (slm_scoring){.on = (slm_scored_on)on,
                         .false_alarms = slm_json_get(object, "false_alarms"),
                         .recall = slm_json_get(object, "recall"),
                         .auc = slm_json_get(object, "auc")};
    if (json_object_get(object, "source"))
        SLM_TRY(slm_load_string(object, "source", arena, &out->name, ctx));
    const json_t *all = json_object_get(object, "by_class");
    if (!all)
        return SLIMELM_OK;
    SLM_NEW(ctx, arena, out->by_class, encoder->class_count);
    for (size_t c = 0; c < encoder->class_count; c++) {
        const json_t *one = json_object_get(all, encoder->classes[c]);
        if (!json_is_object(one))
            return slm_damaged(ctx, "by_class");
        out->by_class[c] =
            (slm_class_score){slm_json_get(one, "rows"), slm_json_get(one, "recall"),
                              slm_json_get(one, "precision"), slm_json_get(one, "confidence")};
    }
    return SLIMELM_OK;
}
