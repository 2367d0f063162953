/* Two spellings are apart if some other column, a witness, is spread differently over their rows.
 * A class's witnesses are the inputs, and a category's are the targets. The measure is the
 * Kolmogorov-Smirnov distance, and for words the largest difference in one word's share. */
#include "data/roles/spelling.h"

#include "base/sort.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MOST_ROWS = 2000 }; /* that are compared, of each spelling */
enum { LONGEST_CODE = 4, LEAST_RUNS = 3 };

/* Other columns are tested for a difference between the rows of two spellings. This is the chance
 * that one shows a difference though the spellings mean the same. */
#define FALSE_ALARM 1e-3

/* Classes that are closer than this could hardly be predicted apart, however many rows show it. */
#define CLASS_DISTANCE 0.3

typedef struct {
    const slimelm_table *table;
    slm_rows rows;         /* a sample of one spelling's, and then of the other's */
    size_t first;          /* how many are the first's */
    double *values;        /* one for each of them */
    double columns_tested; /* how many will be heard */
    double least;          /* distance that counts */
} comparison;

/* The distance that samples of these sizes from one distribution hardly ever reach. */
static double chance_distance(const comparison *h, size_t n, size_t m)
{
    return sqrt(log(2 * h->columns_tested / FALSE_ALARM) / 2 * (1 / (double)n + 1 / (double)m));
}

/* Drops missing values, and says whether the rest never fall or never rise. */
static bool keep_present(double *values, size_t *count)
{
    size_t kept = 0;
    bool rises = false, falls = false;
    for (size_t i = 0; i < *count; i++) {
        if (isnan(values[i]))
            continue;
        rises |= kept && values[i] > values[kept - 1];
        falls |= kept && values[i] < values[kept - 1];
        values[kept++] = values[i];
    }
    *count = kept;
    return rises != falls;
}

static slimelm_status compare_numbers(const comparison *h, size_t column, bool *apart, slm_ctx *ctx)
{
    SLM_TRY(slm_column_numbers(h->table, column, h->rows, h->values, 1, ctx));
    size_t n = h->first, m = h->rows.count - n;
    double *a = h->values, *b = a + n, distance = 0;
    bool a_runs_one_way = keep_present(a, &n), b_runs_one_way = keep_present(b, &m);
    if (!n || !m || (a_runs_one_way && b_runs_one_way)) /* a counter only tells when */
        return SLIMELM_OK;
    slm_sort(a, n);
    slm_sort(b, m);
    for (size_t i = 0, k = 0; i < n && k < m;) {
        double value = fmin(a[i], b[k]);
        while (i < n && a[i] == value)
            i++;
        while (k < m && b[k] == value)
            k++;
        distance = fmax(distance, fabs((double)i / (double)n - (double)k / (double)m));
    }
    *apart |= distance > fmax(h->least, chance_distance(h, n, m));
    return SLIMELM_OK;
}

static slimelm_status compare_words(const comparison *h, size_t column, bool *apart, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels levels;
    double *gap;
    SLM_TRY(slm_column_levels(h->table, column, h->rows, &scratch, &levels, ctx));
    SLM_NEW(ctx, &scratch, gap, levels.count);
    size_t n = h->first, m = h->rows.count - n;
    for (size_t i = 0; i < n + m; i++)
        if (levels.code[i] >= 0)
            gap[levels.code[i]] += i < n ? 1 / (double)n : -1 / (double)m;
    for (size_t k = 0; k < levels.count; k++) {
        if (fabs(gap[k]) <= fmax(h->least, chance_distance(h, n, m)))
            continue;
        /* A row typed in capitals has this column in capitals too, so its spellings are pooled. */
        double together = 0;
        for (size_t other = 0; other < levels.count; other++)
            together += slm_alike(levels.text[k], levels.text[other]) ? gap[other] : 0;
        *apart |= fabs(together) > fmax(h->least, chance_distance(h, n, m));
    }
    return SLIMELM_OK;
}

/* A short code with a capital after a small letter, as "hId" or "mV", is no way to write a word. */
static bool has_inner_capital(const char *text)
{
    for (const char *p = text; strlen(text) <= LONGEST_CODE && *p; p++)
        if (islower((unsigned char)p[0]) && isupper((unsigned char)p[1]))
            return true;
    return false;
}

static size_t count_runs(slm_rows rows)
{
    size_t runs = 1;
    for (size_t i = 1; i < rows.count; i++)
        runs += slm_row(rows, i) != slm_row(rows, i - 1) + 1;
    return runs;
}

/* One spelling gives way to the other for good, while other labels come and go, as when a logger is
 * replaced. The readings may well have changed with it. */
static bool is_change_of_habit(slm_rows a, slm_rows b)
{
    return (slm_row(a, a.count - 1) < slm_row(b, 0) || slm_row(b, b.count - 1) < slm_row(a, 0)) &&
           count_runs(a) >= LEAST_RUNS && count_runs(b) >= LEAST_RUNS;
}

static size_t sample_rows(slm_rows rows, size_t *out)
{
    size_t count = slm_min(rows.count, MOST_ROWS);
    for (size_t i = 0; i < count; i++)
        out[i] = slm_row(rows, i * rows.count / count);
    return count;
}

static slimelm_status compare_targets(comparison *h, const slm_roles *roles, bool *apart,
                                      slm_ctx *ctx)
{
    h->columns_tested = (double)roles->target_count;
    for (size_t t = 0; t < roles->target_count && !*apart; t++)
        SLM_TRY((roles->task == SLM_TASK_CLASSIFICATION ? compare_words : compare_numbers)(
            h, roles->targets[t], apart, ctx));
    return SLIMELM_OK;
}

/* A categorical input may only record who typed the label. So it is tested only if `any` is set, or
 * if there are no numeric inputs. */
static slimelm_status compare_inputs(comparison *h, const slm_roles *roles, size_t column, bool any,
                                     bool *apart, slm_ctx *ctx)
{
    bool numbers = false;
    for (size_t k = 0; k < roles->input_count; k++)
        numbers |= roles->kinds[k] == SLM_INPUT_NUMBER;
    h->columns_tested = (double)roles->input_count;
    for (size_t k = 0; k < roles->input_count && !*apart; k++)
        if (roles->kinds[k] == SLM_INPUT_NUMBER)
            SLM_TRY(compare_numbers(h, roles->inputs[k], apart, ctx));
        else if ((any || !numbers) && roles->inputs[k] != column)
            SLM_TRY(compare_words(h, roles->inputs[k], apart, ctx));
    return SLIMELM_OK;
}

slimelm_status slm_told_apart(const slimelm_table *table, const slm_roles *roles, size_t column,
                              slm_spelling usual, slm_spelling other, bool *apart, slm_ctx *ctx)
{
    bool both_common = 4 * other.rows.count > usual.rows.count;
    *apart = both_common && (has_inner_capital(usual.text) || has_inner_capital(other.text));
    if (*apart || is_change_of_habit(usual.rows, other.rows))
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    size_t *index, most = slm_min(usual.rows.count + other.rows.count, (size_t)2 * MOST_ROWS);
    comparison h = {.table = table};
    SLM_NEW(ctx, &scratch, index, most);
    SLM_NEW(ctx, &scratch, h.values, most);
    h.first = sample_rows(usual.rows, index);
    h.rows =
        (slm_rows){.index = index, .count = h.first + sample_rows(other.rows, index + h.first)};

    /* Single letters, as "c" and "C", often differ on purpose, so they need less evidence. */
    bool letters = strlen(usual.text) == 1 && strlen(other.text) == 1;
    bool is_target = roles->target_count && roles->targets[0] == column;
    h.least = is_target && !letters ? CLASS_DISTANCE : 0;
    if (is_target || slm_task_kind(roles->task)->detects)
        SLM_TRY(compare_inputs(&h, roles, column, letters, apart, ctx));
    else
        SLM_TRY(compare_targets(&h, roles, apart, ctx));
    bool too_few_to_tell =
        chance_distance(&h, h.first, h.rows.count - h.first) > 2 * CLASS_DISTANCE;
    *apart |= letters && both_common && too_few_to_tell;
    return SLIMELM_OK;
}
