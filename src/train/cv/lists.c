/* Cross-validation of every combination of some lists of option values. */
#include "base/linalg/blas.h"
#include "base/text.h"
#include "train/cv/cv.h"
#include "train/scores.h"

#include <slimelm/evaluate.h>
#include <string.h>

enum { MOST_SETTINGS = 10000 };

typedef struct {
    const char *name;
    size_t count, step; /* setting s takes values[s / step % count] */
    char **values;
} list;

typedef struct {
    size_t count, settings;
    list lists[SLM_OPTIONS];
} grid;

static const char *value_of(const list *l, size_t setting)
{
    return l->values[setting / l->step % l->count];
}

/* Takes apart "name=a,b,c". */
static slimelm_status add_list(grid *g, char *text, slm_arena *arena, slm_ctx *ctx)
{
    const char *name = slm_next_item(&text, '=');
    size_t option = 0;
    while (option < SLM_OPTIONS && strcmp(slm_option_name(option), name) != 0)
        option++;
    if (!text || option == SLM_OPTIONS || !slm_option_in(option, "training"))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "a list is a training option and its values, such as nodes=10,30, not '%s'",
                        name);
    for (size_t i = 0; i < g->count; i++)
        if (strcmp(g->lists[i].name, name) == 0)
            return slm_fail(ctx, SLIMELM_EINVAL, "there are two lists for --%s", name);
    list added = {.name = name, .step = 1};
    SLM_NEW(ctx, arena, added.values, strlen(text) + 1);
    do
        added.values[added.count++] = slm_next_item(&text, ',');
    while (text);
    for (size_t i = 0; i < g->count; i++)
        g->lists[i].step *= added.count;
    g->lists[g->count++] = added;
    g->settings = slm_times(g->settings, added.count);
    if (g->settings > MOST_SETTINGS)
        return slm_fail(ctx, SLIMELM_ELIMIT, "the lists give more than the limit of %d settings",
                        MOST_SETTINGS);
    return SLIMELM_OK;
}

static slimelm_status parse_grid(const char *lists, slm_arena *arena, grid *g, slm_ctx *ctx)
{
    char *text = slm_strdup(arena, lists ? lists : "");
    if (!text)
        return slm_no_memory(ctx);
    *g = (grid){.settings = 1};
    for (char *word; (word = slm_next_item(&text, ' '));)
        if (*word)
            SLM_TRY(add_list(g, word, arena, ctx));
    return SLIMELM_OK;
}

static json_t *describe_values(const grid *g, size_t setting)
{
    json_t *values = json_object();
    for (const list *l = g->lists; l < g->lists + g->count; l++)
        slm_json_set(&values, l->name, json_string(value_of(l, setting)));
    return values;
}

static json_t *describe(const slm_cv *cv, const grid *g, size_t best)
{
    json_t *root = slm_cv_describe(cv);
    slm_json_set(&root, "method", json_string(cv->settings[best].options->method));
    slm_cv_add_scores(&root, cv, &cv->settings[best]);
    if (g->count == 0)
        return root;
    json_t *settings = json_array();
    for (size_t s = 0; s < cv->count; s++) {
        json_t *setting = json_object();
        slm_json_set(&setting, "options", describe_values(g, s));
        slm_cv_add_scores(&setting, cv, &cv->settings[s]);
        slm_json_push(&settings, setting);
    }
    slm_json_set(&root, "best_options", describe_values(g, best));
    slm_json_set(&root, "settings", settings);
    return root;
}

slimelm_status slimelm_cross_validate(const slimelm_table *table, const char *lists,
                                      const slimelm_options *options, char **json,
                                      slimelm_model **best, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (json)
        *json = NULL;
    if (best)
        *best = NULL;
    if (!table || !json)
        return slm_fail(ctx, SLIMELM_EINVAL, "the table and json must not be NULL");
    SLM_HOLD_BLAS();
    SLM_SCOPED(slm_cv, cv, slm_cv_free);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    grid g;
    SLM_TRY(parse_grid(lists, &cv.memory, &g, ctx));
    SLM_TRY(slm_cv_create(&cv, table, g.settings, ctx));
    for (size_t s = 0; s < cv.count; s++) {
        for (const list *l = g.lists; l < g.lists + g.count; l++)
            SLM_TRY(slimelm_options_set(cv.settings[s].options, l->name, value_of(l, s), err));
        SLM_TRY(slm_cv_check(&cv.settings[s], ctx));
    }
    SLM_TRY(slm_cv_run(&cv, ctx));
    size_t winner = slm_cv_best(&cv);
    slm_spec spec;
    SLM_TRY(slm_spec_create(cv.settings[winner].options, SLM_TO_TRAIN, &spec, ctx));
    slm_training training = {cv.table, &cv.roles, .spec = &spec};
    if (best)
        SLM_TRY(slm_train_and_score(&training, &model, ctx));
    SLM_TRY(slm_json_finish(describe(&cv, &g, winner), json, ctx));
    if (best) {
        *best = model;
        model = NULL;
    }
    return SLIMELM_OK;
}
