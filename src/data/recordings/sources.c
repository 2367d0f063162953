#include "data/recordings/sources.h"

#include "data/split/name_words.h"

#include <math.h>

enum {
    MOST_SOURCES = 64,
    LONGEST_TURN = 64, /* rows, on average */
    FEWEST_TURNS = 8,  /* for each source */
    ROWS_SEEN = 2048,
    MOST_UNNAMED = 4,
    COLUMNS_TRIED = 32, /* as the clock, and as the source on no evidence of their names */
};

/* Rows from where a column first changes. */
typedef struct {
    slm_rows rows;
    size_t before[ROWS_SEEN]; /* the latest earlier one from the same source, or SIZE_MAX */
    size_t turns;
} excerpt;

static bool names_a_source(const slimelm_table *table, size_t column)
{
    slm_name_words words = slm_words_of(slm_column_name(table, column));
    size_t named =
        slm_count_words(&words, "device,dev,node,mac,address,addr,board,station,deviceid,"
                                "nodeid,sensorid");
    size_t vague = slm_count_words(&words, "sensor,source,src,imu,tag,unit,machine,host");
    size_t numbered = slm_count_words(&words, "id,no,nr,num,number,name");
    return named + vague + numbered == words.count &&
           (named || (vague && (numbered || slm_column_content(table, column) == SLM_WORDS)));
}

/* A quick look, which passes over nearly every channel. */
static bool has_few_values(const slimelm_table *table, size_t column, slm_ctx *ctx)
{
    enum { FIRST_ROWS = 256, FEW = 16 };
    double values[FIRST_ROWS], seen[FEW];
    slm_rows rows = {.count = slm_min(slimelm_table_rows(table), FIRST_ROWS)};
    slm_ctx silent = {.call = ctx->call};
    if (slm_column_numbers(table, column, rows, values, 1, &silent) != SLIMELM_OK)
        return false;
    for (size_t i = 0, count = 0; i < rows.count; i++) {
        size_t k = 0;
        while (k < count && seen[k] != values[i])
            k++;
        if (k == FEW || values[i] != floor(values[i]))
            return false;
        seen[k] = values[i];
        count += k == count;
    }
    return true;
}

/* Sets out->turns to 0 unless a few values keep taking turns in the column. */
static slimelm_status find_turns(const slimelm_table *table, size_t column, excerpt *out,
                                 slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels levels;
    size_t rows = slimelm_table_rows(table), first = 1, latest[MOST_SOURCES + 1] = {0};
    out->turns = 0;
    SLM_TRY(slm_column_levels(table, column, slm_all_rows(table), &scratch, &levels, ctx));
    if (levels.count < 2 || levels.count > MOST_SOURCES)
        return SLIMELM_OK;
    while (levels.code[first] == levels.code[0])
        first++;
    out->rows = (slm_rows){NULL, first, slm_min(rows - first, ROWS_SEEN)};
    const int32_t *code = levels.code + first;
    for (size_t i = 0; i < out->rows.count; i++) {
        if (code[i] < 0) { /* a remark on some rows, and not a name on each */
            out->turns = 0;
            break;
        }
        out->before[i] = latest[code[i]] - 1;
        latest[code[i]] = i + 1;
        out->turns += out->before[i] != SIZE_MAX && out->before[i] + 1 != i;
    }
    if (out->turns < FEWEST_TURNS * levels.count || out->turns * LONGEST_TURN < out->rows.count)
        out->turns = 0;
    return SLIMELM_OK;
}

/* Whether some clock moves on steadily for each source, but not from one source to the next. */
static slimelm_status clock_shows_turns(const slimelm_table *table, size_t source, const excerpt *e,
                                        bool *out, slm_ctx *ctx)
{
    *out = false;
    for (size_t j = 0; j < slm_min(slm_table_columns(table), COLUMNS_TRIED) && !*out; j++) {
        SLM_ARENA(scratch);
        slm_stamps s;
        SLM_TRY(slm_read_stamps(table, j, e->rows, &scratch, &s, ctx));
        if (j == source || !s.values || (s.hint == SLM_NO_HINT && j > 0))
            continue;
        size_t pairs = 0, within[2] = {0}, across[2] = {0}; /* rises, and falls */
        for (size_t i = 1; i < e->rows.count; i++) {
            if (e->before[i] == SIZE_MAX)
                continue;
            double own = s.values[i] - s.values[e->before[i]], any = s.values[i] - s.values[i - 1];
            pairs++;
            within[own < 0] += fabs(own) > 0;
            across[any < 0] += fabs(any) > 0 && e->before[i] + 1 != i;
        }
        size_t way = within[1] > within[0];
        *out = 10 * within[way] > 9 * pairs && 4 * across[way] < 3 * e->turns;
    }
    return SLIMELM_OK;
}

/* Whether a row is far more like its source's last than like the row before it. */
static bool signal_shows_turns(const slimelm_table *table, size_t source, const excerpt *e,
                               const slm_ctx *ctx)
{
    slm_probe probe = slm_probe_of(table, source, ctx);
    double own = 0, other = 0;
    for (size_t i = 1; i < e->rows.count; i++)
        if (e->before[i] != SIZE_MAX && e->before[i] + 1 != i) {
            size_t row = slm_row(e->rows, i);
            own += slm_distance(&probe, slm_row(e->rows, e->before[i]), row);
            other += slm_distance(&probe, row - 1, row);
        }
    return own < 0.6 * other;
}

slimelm_status slm_find_source_column(const slimelm_table *table, const slm_timing *timing,
                                      size_t *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    excerpt *e;
    size_t suspect = SLM_NO_COLUMN, tried = 0;
    SLM_NEW(ctx, &scratch, e, 1);
    for (*out = 0; *out < slm_table_columns(table); ++*out) {
        slm_column_use use = slm_use_of(timing, *out);
        slm_content content = slm_column_content(table, *out);
        bool named = names_a_source(table, *out), words = content == SLM_WORDS, by_clock;
        if (use >= SLM_COLUMN_SETTLED ||
            !(words || (content == SLM_NUMBERS && (named || has_few_values(table, *out, ctx)))))
            continue;
        if (!named && tried++ >= COLUMNS_TRIED)
            continue;
        SLM_TRY(find_turns(table, *out, e, ctx));
        if (!e->turns)
            continue;
        if (named)
            return SLIMELM_OK;
        /* Numbers that take turns under one stamp may only count the rows of a batch. */
        SLM_TRY(clock_shows_turns(table, *out, e, &by_clock, ctx));
        if (by_clock && (words || signal_shows_turns(table, *out, e, ctx)))
            return SLIMELM_OK;
        if (words && use == SLM_COLUMN_FREE && signal_shows_turns(table, *out, e, ctx))
            suspect = *out;
    }
    *out = SLM_NO_COLUMN;
    if (suspect == SLM_NO_COLUMN)
        return SLIMELM_OK;
    return slm_fail(ctx, SLIMELM_EDATA,
                    "%s: the rows seem to come from several sources in turn, which '%.80s' names; "
                    "train with it as --recording, or if they are one signal, leave it out%s",
                    slm_table_name(table), slm_column_name(table, suspect),
                    timing->later ? "" : " (--ignore)");
}

slimelm_status slm_refuse_unnamed_sources(const slm_probe *probe, slm_rows rows,
                                          const double *times, size_t clock, slm_ctx *ctx)
{
    size_t ticks = 1;
    for (size_t i = 1; i < rows.count; i++)
        ticks += times[i] != times[i - 1];
    double each = (double)rows.count / (double)ticks;
    size_t sources = (size_t)round(each);
    if (sources < 2 || sources > MOST_UNNAMED || fabs(each - (double)sources) > 0.05 ||
        ticks < 4 * (size_t)FEWEST_TURNS ||
        !(slm_usual_distance(probe, rows, sources) < slm_usual_distance(probe, rows, 1) / 2))
        return SLIMELM_OK;
    char where[256];
    return slm_fail(
        ctx, SLIMELM_EDATA,
        "%s: each time in '%.80s' has %zu rows, which seem to come from as many sources "
        "in turn; name them in a column (--recording), or if they are one signal, leave "
        "the times out",
        slm_table_where(probe->table, slm_row(rows, 0), where),
        slm_column_name(probe->table, clock), sources);
}
