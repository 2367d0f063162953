/* Each test is a log likelihood ratio, against wild rows that fall at random. The one for a stretch
 * of a column is the scan statistic (Kulldorff 1997). */
#include "data/roles/wild_cells.h"

#include "base/random.h"
#include "base/sort.h"

#include <math.h>
#include <string.h>

/* The ratio that shows a link, in a single test: four standard errors. */
#define EVIDENCE 8.0

/* The rows that are looked at, and the columns in which nearness still means something. */
enum { MOST_WILD = 128, MOST_TAME = 4096, MOST_NEAR_COLUMNS = 32 };

slimelm_status slm_go_with_class(slm_wild_rows wild, size_t column, bool must_be_most, bool *out,
                                 slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels classes;
    double *all, *own, evidence = 0;
    SLM_TRY(slm_column_levels(wild.table, column, wild.rows, &scratch, &classes, ctx));
    SLM_NEW(ctx, &scratch, all, classes.count + 1); /* a missing label's code is -1 */
    SLM_NEW(ctx, &scratch, own, classes.count + 1);
    double rows = 0, cells = 0, squares = 0;
    for (size_t i = 0; i < wild.rows.count; i++) {
        double weight = wild.weight ? wild.weight[i] : 1;
        all[classes.code[i] + 1] += weight;
        rows += weight;
    }
    for (size_t n = 0; n < wild.count; n++) {
        double weight = wild.weight ? wild.weight[wild.cell[n].row] : 1;
        own[classes.code[wild.cell[n].row] + 1] += weight;
        cells += weight;
        squares += weight * weight;
    }
    *out = false;
    for (size_t c = 1; c <= classes.count; c++) {
        *out |= 2 * own[c] > all[c];
        if (own[c] > 0)
            evidence += own[c] * log(own[c] / cells / (all[c] / rows));
    }
    evidence *= cells / squares; /* a row is seen once, however many it stands for (Kish 1965) */
    *out |= !must_be_most && wild.count > 1 && evidence > EVIDENCE + (double)classes.count / 2;
    return SLIMELM_OK;
}

typedef struct {
    slm_arena *memory;
    size_t *index; /* rows of the table: the wild ones first */
    size_t wild, count;
    double *values;
    slm_keyed *order; /* a column's values, with their places in the sample */
} sample;

static slimelm_status draw_sample(slm_wild_rows wild, sample *s, slm_ctx *ctx)
{
    size_t rows = wild.rows.count, tame = rows - wild.count;
    bool *is_wild;
    SLM_NEW(ctx, s->memory, is_wild, rows);
    SLM_NEW(ctx, s->memory, s->index, MOST_WILD + MOST_TAME);
    for (size_t n = 0; n < wild.count; n++)
        is_wild[wild.cell[n].row] = true;
    for (size_t i = 0; i < rows && s->count < MOST_WILD; i++)
        if (is_wild[i] && slm_mix(i + 1) % wild.count < MOST_WILD)
            s->index[s->count++] = slm_row(wild.rows, i);
    s->wild = s->count;
    for (size_t i = 0; i < rows && s->count < s->wild + MOST_TAME; i++)
        if (!is_wild[i] && slm_mix(i + 1) % tame < MOST_TAME)
            s->index[s->count++] = slm_row(wild.rows, i);
    SLM_NEW(ctx, s->memory, s->values, s->count);
    SLM_NEW(ctx, s->memory, s->order, s->count);
    return SLIMELM_OK;
}

/* Sorts the sample by a column. Missing cells come last, as one more value. */
static slimelm_status sort_by(const slimelm_table *table, slm_witness by, sample *s, slm_ctx *ctx)
{
    SLM_TRY(slm_read_witness(table, by, (slm_rows){s->index, 0, s->count}, s->values, ctx));
    for (size_t i = 0; i < s->count; i++)
        s->order[i] = (slm_keyed){isnan(s->values[i]) ? INFINITY : s->values[i], i};
    slm_sort_keyed(s->order, s->count);
    return SLIMELM_OK;
}

/* For `hits` in `tries`, if that is more than `chance` would give; otherwise 0. */
static double binomial_evidence(double hits, double tries, double chance)
{
    double share = hits / tries;
    if (!(share > chance))
        return 0;
    return hits * log(share / chance) +
           (hits < tries ? (tries - hits) * log((1 - share) / (1 - chance)) : 0);
}

/* Rows that have one value, of which some are wild. */
typedef struct {
    size_t first, end; /* in the order */
    size_t wild_before, wild_by_end;
} tie;

/* The evidence of the best stretch, less the price of the search. It also gives each row's rank, if
 * there is a place for `ranks`. */
static double scan(const sample *s, bool categorical, float *ranks)
{
    tie ties[MOST_WILD];
    size_t count = 0, wild = 0;
    for (size_t first = 0, end = 0; first < s->count; first = end) {
        size_t before = wild;
        for (; end < s->count && s->order[end].key == s->order[first].key; end++)
            wild += s->order[end].index < s->wild;
        for (size_t i = first; ranks && i < end; i++)
            ranks[s->order[i].index] = (float)(first + end);
        if (wild > before)
            ties[count++] = (tie){first, end, before, wild};
    }
    double best = 0, tests = 1;
    for (size_t a = 0; a < count; a++)
        for (size_t b = a; b < (categorical ? a + 1 : count); b++) {
            size_t hits = ties[b].wild_by_end - ties[a].wild_before;
            double width = (double)(ties[b].end - ties[a].first);
            /* Every stretch is chosen to start at a wild row, so that row is no evidence. */
            best = fmax(best, binomial_evidence((double)hits - 1, (double)s->wild - 1,
                                                (width - 1) / (double)(s->count - 1)));
            tests++;
        }
    return best - log(tests) / 2; /* stretches overlap, so they are not that many tests */
}

/* The evidence of how often a wild row's nearest neighbour is wild. `ranks` is columns x rows. */
static double neighbours(const sample *s, const float *ranks, size_t columns)
{
    double hits = 0, *distance = s->values;
    for (size_t w = 0; w < s->wild; w++) {
        memset(distance, 0, s->count * sizeof *distance);
        for (const float *rank = ranks; rank < ranks + columns * s->count; rank += s->count)
            for (size_t i = 0; i < s->count; i++)
                distance[i] += (double)(rank[i] - rank[w]) * (double)(rank[i] - rank[w]);
        size_t nearest = s->count - 1; /* a tame row wins a tie */
        for (size_t i = nearest; i-- > 0;)
            nearest = i != w && distance[i] < distance[nearest] ? i : nearest;
        hits += nearest < s->wild;
    }
    /* Two rows are often each other's neighbour, so they count as one. */
    return binomial_evidence(hits, (double)s->wild, (double)(s->wild - 1) / (double)s->count) / 2;
}

slimelm_status slm_go_with_columns(slm_wild_rows wild, const slm_witness *columns, size_t count,
                                   bool *out, slm_ctx *ctx)
{
    *out = false;
    if (wild.count < 2 || wild.count == wild.rows.count)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    sample s = {.memory = &scratch};
    SLM_TRY(draw_sample(wild, &s, ctx));
    float *ranks = NULL;
    if (count > 1 && count <= MOST_NEAR_COLUMNS)
        SLM_NEW(ctx, s.memory, ranks, count * s.count);
    for (size_t k = 0; k < count && !*out; k++) {
        SLM_TRY(sort_by(wild.table, columns[k], &s, ctx));
        *out = scan(&s, columns[k].categorical, ranks ? ranks + k * s.count : NULL) >
               EVIDENCE + log((double)count);
    }
    *out = *out || (ranks && neighbours(&s, ranks, count) > EVIDENCE);
    return SLIMELM_OK;
}
