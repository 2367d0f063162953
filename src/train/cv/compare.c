/* Methods side by side, on the same folds. */
#include "base/linalg/blas.h"
#include "base/text.h"
#include "train/cv/cv.h"
#include "train/methods.h"

#include <slimelm/evaluate.h>
#include <string.h>

/* `names` has room for every method. */
static slimelm_status list_methods(const char *wanted, const char **names, size_t *count,
                                   slm_ctx *ctx)
{
    *count = 0;
    if (!wanted) {
        for (; slm_method_at(*count); ++*count)
            names[*count] = slm_method_at(*count)->name;
        return SLIMELM_OK;
    }
    SLM_ARENA(scratch);
    char *text = slm_strdup(&scratch, wanted);
    if (!text)
        return slm_no_memory(ctx);
    while (text) {
        const slm_method *method;
        text += strspn(text, " ");
        SLM_TRY(slm_find_method(slm_next_item(&text, ','), &method, ctx));
        size_t place = 0;
        while (place < *count && names[place] != method->name)
            place++;
        names[place] = method->name;
        *count += place == *count;
    }
    return SLIMELM_OK;
}

/* Whether no other method is as accurate and as small, and better in one of the two. */
static bool is_best_trade_off(const slm_cv *cv, const slm_cv_score *score)
{
    for (const slm_cv_setting *other = cv->settings; other < cv->settings + cv->count; other++) {
        if (other->err.status != SLIMELM_OK)
            continue;
        double gap = slm_cv_error(cv, &other->pooled) - slm_cv_error(cv, score);
        if (gap < -1e-12 ? other->pooled.numbers <= score->numbers
                         : gap <= 1e-12 && other->pooled.numbers < score->numbers)
            return false;
    }
    return true;
}

static json_t *describe(const slm_cv *cv)
{
    json_t *root = slm_cv_describe(cv), *methods = json_array();
    for (const slm_cv_setting *s = cv->settings; s < cv->settings + cv->count; s++) {
        json_t *method = json_object();
        slm_json_set(&method, "method", json_string(s->options->method));
        if (s->err.status == SLIMELM_OK) {
            slm_json_set(&method, "best_for_size", json_boolean(is_best_trade_off(cv, &s->pooled)));
            slm_json_set(&method, "seconds", slm_json_number(s->pooled.seconds));
        }
        slm_cv_add_scores(&method, cv, s);
        slm_json_push(&methods, method);
    }
    slm_json_set(&root, "best_method", json_string(cv->settings[slm_cv_best(cv)].options->method));
    slm_json_set(&root, "methods", methods);
    return root;
}

slimelm_status slimelm_compare(const slimelm_table *table, const char *methods,
                               const slimelm_options *options, char **json, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (json)
        *json = NULL;
    if (!table || !json)
        return slm_fail(ctx, SLIMELM_EINVAL, "the table and json must not be NULL");
    if (SLM_GIVEN(ctx->call->options, method))
        return slm_fail(ctx, SLIMELM_EINVAL, "a comparison takes a list of methods, not --method");
    SLM_HOLD_BLAS();
    SLM_SCOPED(slm_cv, cv, slm_cv_free);
    size_t count = 0;
    const char **names;
    while (slm_method_at(count))
        count++;
    SLM_NEW(ctx, &cv.memory, names, count);
    SLM_TRY(list_methods(methods, names, &count, ctx));
    SLM_TRY(slm_cv_create(&cv, table, count, ctx));
    for (size_t s = 0; s < count; s++) {
        slm_ctx own = *ctx;
        own.err = &cv.settings[s].err;
        SLM_TRY(slimelm_options_set(cv.settings[s].options, "method", names[s], err));
        (void)slm_cv_check(&cv.settings[s], &own);
    }
    SLM_TRY(slm_cv_run(&cv, ctx));
    return slm_json_finish(describe(&cv), json, ctx);
}
