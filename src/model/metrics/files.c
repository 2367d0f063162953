/* Scoring files a block at a time. Only each window's truth and answer are kept. */
#include "base/linalg/blas.h"
#include "model/metrics/metrics.h"
#include "model/read.h"

#include <slimelm/evaluate.h>
#include <slimelm/window.h>
#include <string.h>

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t count, room;
    slm_outcomes *parts;
    slm_unscored unscored;
    json_t *sums; /* of what the stages add, which are shares, times each block's weight */
} scoring;

static void scoring_free(scoring *s)
{
    for (size_t k = 0; k < s->count; k++)
        slm_outcomes_free(&s->parts[k]);
    json_decref(s->sums);
    slm_arena_free(&s->memory);
}

static void release_reader(slimelm_reader **reader)
{
    slimelm_reader_free(*reader);
}

static slimelm_status add_shares(scoring *s, const slimelm_model *model, const slimelm_table *table,
                                 const slm_outcomes *part, slm_ctx ctx)
{
    json_auto_t *shares = json_object();
    ctx.quiet = true; /* the same rows are read again, and their notes would repeat */
    SLM_FOR_STAGES(stage, model)
        if (stage->evaluate)
            SLM_TRY(stage->evaluate(model, table, part, &shares, &ctx));
    const char *key;
    json_t *share;
    json_object_foreach(shares, key, share)
    {
        SLM_ASSERT(json_is_real(share));
        double before = json_number_value(json_object_get(s->sums, key));
        slm_json_set(&s->sums, key,
                     json_real(before + json_real_value(share) * slm_outcomes_weight(part)));
    }
    return shares && s->sums ? SLIMELM_OK : slm_no_memory(&ctx);
}

/* A block with no row to score is passed over, but its error stands if all are so. */
static slimelm_status add_block(scoring *s, const slimelm_model *model, const slimelm_table *table,
                                double level, slm_ctx *ctx)
{
    if (s->count == s->room) {
        slm_outcomes *earlier = s->parts;
        SLM_NEW(ctx, &s->memory, s->parts, s->room = 2 * s->room + 8);
        for (size_t k = 0; k < s->count; k++)
            s->parts[k] = earlier[k];
    }
    SLM_SCOPED(slm_outcomes, part, slm_outcomes_free);
    slimelm_status status = slm_outcomes_of_block(model, table, level, &s->unscored, &part, ctx);
    if (status == SLIMELM_EDATA && part.index && !part.rows)
        return SLIMELM_OK;
    SLM_TRY(status);
    SLM_TRY(add_shares(s, model, table, &part, *ctx));
    s->parts[s->count++] = part;
    part = (slm_outcomes){0};
    return SLIMELM_OK;
}

static slimelm_status finish(const scoring *s, const slimelm_model *model, char **json,
                             slm_ctx *ctx)
{
    SLM_SCOPED(slm_outcomes, all, slm_outcomes_free);
    SLM_TRY(slm_outcomes_join(s->parts, s->count, &all, ctx));
    all.decision = s->parts->decision;
    all.level = s->parts->level;
    if (s->parts->lower) {
        SLM_NEW(ctx, &all.memory, all.lower, all.rows * all.targets);
        SLM_NEW(ctx, &all.memory, all.upper, all.rows * all.targets);
    }
    for (size_t k = 0, at = 0; all.lower && k < s->count; k++) {
        size_t values = s->parts[k].rows * all.targets;
        SLM_ASSERT(s->parts[k].lower && s->parts[k].upper);
        memcpy(all.lower + at, s->parts[k].lower, values * sizeof *all.lower);
        memcpy(all.upper + at, s->parts[k].upper, values * sizeof *all.upper);
        at += values;
    }
    slm_note_unscored(&s->unscored, ctx);
    json_t *root = slm_metrics(&all, &model->encoder), *sum;
    const char *key;
    json_object_foreach(s->sums, key, sum)
        slm_json_set(&root, key, json_real(json_real_value(sum) / slm_outcomes_weight(&all)));
    return slm_json_finish(root, json, ctx);
}

static slimelm_status score_blocks(const slimelm_model *model, slimelm_reader *reader, double level,
                                   char **json, slm_ctx *ctx)
{
    SLM_HOLD_BLAS();
    SLM_SCOPED(scoring, s, scoring_free);
    slimelm_error own;
    s.sums = json_object();
    for (;;) {
        SLM_SCOPED(slimelm_table *, table, slm_table_release);
        slimelm_status status = slimelm_reader_next(reader, &table, &own);
        if (status != SLIMELM_OK)
            return slm_fail(ctx, status, "%s", own.message);
        if (!table)
            return s.count ? finish(&s, model, json, ctx) : SLIMELM_EDATA;
        SLM_TRY(add_block(&s, model, table, level, ctx));
    }
}

slimelm_status slimelm_evaluate_files(const slimelm_model *model, const char *const *paths,
                                      size_t count, double level, const slimelm_options *options,
                                      char **json, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (json)
        *json = NULL;
    if (!model || !json)
        return slm_fail(ctx, SLIMELM_EINVAL, "the model and json must not be NULL");
    if (!(level >= 0 && level < 1))
        return slm_fail(ctx, SLIMELM_EINVAL, "an interval's level must lie between 0 and 1");
    if (!slm_scores_in_blocks(model)) {
        SLM_SCOPED(slimelm_table *, table, slm_table_release);
        SLM_TRY(slimelm_table_read_files(model, paths, count, options, &table, err));
        return slimelm_evaluate(model, table, level, options, json, err);
    }
    SLM_SCOPED(slimelm_reader *, reader, release_reader);
    SLM_TRY(slimelm_reader_open(model, paths, count, options, &reader, err));
    return score_blocks(model, reader, level, json, ctx);
}
