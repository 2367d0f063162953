/* A category that nearly gives the target may name a source, or be the best input there is, as a
 * mushroom's smell is. So it must also look like a list of sources: by its name, by values such as
 * P01 and P02, or by having far more values than there are classes. */

#include "data/roles/inputs.h"
#include "data/roles/rows.h"
#include "data/split/name_words.h"
#include "data/split/survey.h"

#include <ctype.h>
#include <string.h>

enum {
    CATEGORY_ROWS = 4000,
    LEAST_SOURCES = 5,    /* fewer may be settings or types */
    LEAST_ROWS_EACH = 2,  /* on average */
    MANY_FOR_A_CLASS = 5, /* distinct values, each found in only one class */
};

/* Shares of the error of guessing that are left once the column is known. */
#define LITTLE_LEFT 0.2
#define HALF_LEFT 0.5

/* The error of giving each row the commonest class among the other rows of its level. */
static slimelm_status class_error(const slm_levels *levels, const slm_levels *classes, size_t rows,
                                  double *error, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t k = classes->count;
    uint32_t *counts;
    SLM_NEW(ctx, &scratch, counts, slm_times(levels->count + 1, k));
    for (size_t i = 0; i < rows; i++)
        counts[(size_t)(levels->code[i] + 1) * k + (size_t)classes->code[i]]++;
    *error = (double)rows;
    for (const uint32_t *level = counts; level < counts + (levels->count + 1) * k; level += k) {
        uint32_t first = 0, second = 0;
        for (size_t c = 0; c < k; c++) {
            second = level[c] > first ? first : level[c] > second ? level[c] : second;
            first = level[c] > first ? level[c] : first;
        }
        *error -= first > second + 1 ? first : 0;
    }
    return SLIMELM_OK;
}

/* The squared error of giving each row the mean of the other rows of its level. */
static slimelm_status target_error(const slm_levels *levels, const double *y, size_t rows,
                                   double *error, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *sum, *count, mean = 0;
    SLM_NEW(ctx, &scratch, sum, levels->count + 1);
    SLM_NEW(ctx, &scratch, count, levels->count + 1);
    for (size_t i = 0; i < rows; i++) {
        sum[levels->code[i] + 1] += y[i];
        count[levels->code[i] + 1]++;
        mean += y[i] / (double)rows;
    }
    *error = 0;
    for (size_t i = 0; i < rows; i++) {
        double others = count[levels->code[i] + 1] - 1;
        double gap = y[i] - (others > 0 ? (sum[levels->code[i] + 1] - y[i]) / others : mean);
        *error += gap * gap;
    }
    return SLIMELM_OK;
}

typedef struct {
    slm_rows rows;
    slm_levels classes;
    double *y; /* NULL for a classification */
} targets;

static slimelm_status error_given(const slm_levels *levels, const targets *t, double *error,
                                  slm_ctx *ctx)
{
    return t->y ? target_error(levels, t->y, t->rows.count, error, ctx)
                : class_error(levels, &t->classes, t->rows.count, error, ctx);
}

static slimelm_status read_targets(const slm_survey *v, slm_arena *arena, targets *out,
                                   slm_ctx *ctx)
{
    SLM_TRY(slm_spaced_rows(v->roles->rows, CATEGORY_ROWS, arena, &out->rows, ctx));
    if (v->roles->task == SLM_TASK_CLASSIFICATION)
        return slm_column_levels(v->table, v->roles->targets[0], out->rows, arena, &out->classes,
                                 ctx);
    SLM_NEW(ctx, arena, out->y, out->rows.count);
    return slm_column_numbers(v->table, v->roles->targets[0], out->rows, out->y, 1, ctx);
}

/* What a column's name suggests. Numbers under a DEVICE, such as "pump", may be its speed and not
 * its identity. Those under a THING, such as "site", can only identify it. */
typedef enum { NO_HINT, DEVICE, THING, ID } hint;

static hint hint_of(const slm_name_words *name)
{
    static const char devices[] = "pump,motor,engine,bearing,turbine,fan,compressor,battery,cell,"
                                  "sensor,meter,driver,source";
    static const char things[] = "machine,device,unit,asset,robot,vehicle,board,node,station,site,"
                                 "rig,specimen,animal,operator,batch,lot,run,trial,experiment,file,"
                                 "filename,sn,owner,host,address,equipment";
    static const char ids[] = "id,uid,uuid,serial,mac,subject,patient,participant,person,user,"
                              "speaker,recording,session";
    size_t count = name->count;
    count -= count > 1 && slm_word_is(name->word[count - 1], "no,nr,num,number,name,code,tag");
    if (!count)
        return NO_HINT;
    const char *last = name->word[count - 1];
    return slm_word_is(last, ids)       ? ID
           : slm_word_is(last, things)  ? THING
           : slm_word_is(last, devices) ? DEVICE
                                        : NO_HINT;
}

/* Whether the values are one stem with a number after it, as "P07" and "pump-12" are. */
static bool are_numbered(const slm_levels *levels)
{
    size_t stem = strcspn(levels->text[0], "0123456789");
    for (size_t k = 0; k < levels->count; k++)
        if (strncmp(levels->text[k], levels->text[0], stem) != 0 ||
            !isdigit((unsigned char)levels->text[k][stem]))
            return false;
    return stem && isalpha((unsigned char)levels->text[0][0]);
}

/* Whether the rows of each value lie together. */
static bool are_contiguous(const slm_levels *levels, size_t rows)
{
    size_t runs = 1;
    for (size_t i = 1; i < rows; i++)
        runs += levels->code[i] != levels->code[i - 1];
    return runs <= levels->count;
}

/* Whether numbers can be codes: they are whole, and a numeric target does not follow them, as it
 * would a setting. */
static slimelm_status are_codes(const slm_survey *v, size_t column, const targets *t, hint name,
                                bool *out, slm_ctx *ctx)
{
    double values[CATEGORY_ROWS];
    SLM_TRY(slm_column_numbers(v->table, column, t->rows, values, 1, ctx));
    *out =
        name == ID || !t->y || !(slm_squared_correlation(values, t->y, t->rows.count) > HALF_LEFT);
    for (size_t i = 0; i < t->rows.count; i++)
        *out &= isnan(values[i]) || (values[i] == floor(values[i]) && values[i] >= 0);
    return SLIMELM_OK;
}

/* Sets `count` to the number of sources that input k names, or to 0. */
static slimelm_status count_sources(const slm_survey *v, size_t k, const targets *t,
                                    double guessing, size_t *count, slm_ctx *ctx)
{
    size_t column = v->roles->inputs[k], classes = v->roles->class_count;
    slm_name_words words = slm_words_of(slm_column_name(v->table, column));
    slm_name_words target = slm_words_of(slm_column_name(v->table, v->roles->targets[0]));
    hint name = hint_of(&words);
    bool category = v->roles->kinds[k] == SLM_INPUT_CATEGORY, codes = category;
    *count = 0;
    if (!category && name != NO_HINT)
        SLM_TRY(are_codes(v, column, t, name, &codes, ctx));
    if (!codes)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    slm_levels levels;
    double error;
    SLM_TRY(slm_column_levels(v->table, column, t->rows, &scratch, &levels, ctx));
    if (levels.count < 2 || LEAST_ROWS_EACH * levels.count > t->rows.count)
        return SLIMELM_OK;
    SLM_TRY(error_given(&levels, t, &error, ctx));
    bool numbered = category && are_numbered(&levels), several = levels.count >= LEAST_SOURCES;
    bool labelled = name == ID || (name != NO_HINT && numbered) ||
                    (name == THING && !category && are_contiguous(&levels, t->rows.count));
    bool source;
    if (levels.count == classes && strcmp(words.word[0], target.word[0]) == 0)
        source = false; /* the class's own code, as `fault_id` is for `fault_name` */
    else if (labelled)
        source = several || (classes && error < LITTLE_LEFT * guessing);
    else if (name != NO_HINT && category)
        source = several ? error < HALF_LEFT * guessing : classes > 1 && error == 0;
    else if (name != NO_HINT)
        source = several && error < LITTLE_LEFT * guessing;
    else if (numbered)
        source = several && levels.count > classes && error < LITTLE_LEFT * guessing;
    else
        source =
            classes && levels.count >= MANY_FOR_A_CLASS * classes && error < LITTLE_LEFT * guessing;
    *count = source ? levels.count : 0;
    return SLIMELM_OK;
}

slimelm_status slm_find_sources(const slm_survey *v, bool *names, size_t *group, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    targets t = {0};
    slm_levels one = {.count = 1};
    double guessing;
    size_t fewest = SIZE_MAX, count;
    SLM_TRY(read_targets(v, &scratch, &t, ctx));
    SLM_NEW(ctx, &scratch, one.code, t.rows.count);
    SLM_TRY(error_given(&one, &t, &guessing, ctx));
    *group = SLM_NO_COLUMN;
    for (size_t k = 0; k < v->roles->input_count; k++) {
        if (v->roles->marks[v->roles->inputs[k]] & SLM_ROLE_USE)
            continue;
        SLM_TRY(count_sources(v, k, &t, guessing, &count, ctx));
        names[k] = count > 0;
        if (count && count < fewest) {
            fewest = count;
            *group = v->roles->inputs[k];
        }
    }
    return SLIMELM_OK;
}
