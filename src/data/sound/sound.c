/* Sound files, through libsndfile. A row is a sample, and each channel a column of 16-bit counts.
 *
 * The library reads whatever a file still holds, and says nothing of what is lost. So each kind of
 * file is also held to what it says of its own length. */
#include "data/table/reader.h"

#include <math.h>
#include <sndfile.h>
#include <string.h>

enum { BLOCK_VALUES = 4096, FULL_SCALE = 32768, MOST_RATE = 1000000 };

/* A file of floating point may pass full scale by this factor, and is then clipped. */
#define MOST_OVERSHOOT 4.0

typedef struct {
    const unsigned char *bytes;
    sf_count_t size, place;
    SNDFILE *file;
    SF_INFO info;
    size_t read; /* samples */
} sound;

static sf_count_t file_size(void *user)
{
    return ((sound *)user)->size;
}

static sf_count_t file_place(void *user)
{
    return ((sound *)user)->place;
}

static sf_count_t file_seek(sf_count_t offset, int whence, void *user)
{
    sound *s = user;
    sf_count_t from = whence == SEEK_CUR ? s->place : whence == SEEK_END ? s->size : 0;
    if (offset < -from || offset > SF_COUNT_MAX - from)
        return -1;
    return s->place = from + offset;
}

static sf_count_t file_read(void *to, sf_count_t count, void *user)
{
    sound *s = user;
    count = count < s->size - s->place ? count : s->size - s->place;
    if (count <= 0)
        return 0;
    memcpy(to, s->bytes + s->place, (size_t)count);
    s->place += count;
    return count;
}

/* Whether a WAV file's samples, which start at `place`, are said to run past its end. */
static bool wav_is_cut(sound *s)
{
    SF_CHUNK_INFO chunk = {.id = "data", .id_size = 4};
    SF_CHUNK_ITERATOR *data = sf_get_chunk_iterator(s->file, &chunk);
    return data && sf_get_chunk_size(data, &chunk) == SF_ERR_NO_ERROR &&
           chunk.datalen > s->size - s->place;
}

/* Whether an Ogg file lacks a whole page that ends its stream (RFC 3533). */
static bool ogg_is_cut(const sound *s)
{
    enum { FLAGS = 5, SEGMENTS = 26, HEADER = 27, LAST_PAGE = 4 };
    bool ended = false;
    for (sf_count_t at = 0; at + HEADER <= s->size && memcmp(s->bytes + at, "OggS", 4) == 0;) {
        const unsigned char *page = s->bytes + at;
        at += HEADER + page[SEGMENTS];
        for (size_t k = 0; k < page[SEGMENTS] && at <= s->size; k++)
            at += page[HEADER + k];
        ended = at <= s->size && (page[FLAGS] & LAST_PAGE);
    }
    return !ended;
}

static slimelm_status refuse_cut(const slm_stream *stream, slm_ctx *ctx)
{
    if (!ctx->call->options->bad_rows)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s is cut short or damaged: it holds less sound than it claims "
                        "(--bad-rows skip reads what there is)",
                        stream->source.name);
    slm_note(ctx, "%s is cut short or damaged, and was read up to there", stream->source.name);
    return SLIMELM_OK;
}

static slimelm_status open_sound(slm_stream *stream, slm_ctx *ctx)
{
    static SF_VIRTUAL_IO in_memory = {file_size, file_seek, file_read, NULL, file_place};
    const char *name = stream->source.name;
    sound *s;
    SLM_TRY(slm_source_fill(&stream->source, SIZE_MAX, ctx));
    SLM_NEW(ctx, &stream->memory, s, 1);
    stream->state = s;
    s->bytes = (const unsigned char *)stream->source.text;
    s->size = (sf_count_t)stream->source.length;
    if (!(s->file = sf_open_virtual(&in_memory, SFM_READ, &s->info, s)))
        return slm_fail(ctx, SLIMELM_EDATA, "%s is damaged, or no sound that can be read: %.*s",
                        name, (int)strcspn(sf_strerror(NULL), "\n"), sf_strerror(NULL));
    int kind = s->info.format & SF_FORMAT_TYPEMASK;
    if (kind == SF_FORMAT_OGG
            ? ogg_is_cut(s)
            : (kind == SF_FORMAT_WAV || kind == SF_FORMAT_WAVEX) && wav_is_cut(s)) {
        SLM_TRY(refuse_cut(stream, ctx));
        s->info.frames = SF_COUNT_MAX; /* as for a file that does not say */
    }
    if (s->info.samplerate > MOST_RATE)
        return slm_fail(ctx, SLIMELM_EDATA, "%s is damaged: it claims %d samples a second", name,
                        s->info.samplerate);
    stream->shape->named = true;
    stream->shape->origin.rate = s->info.samplerate;
    for (int c = 0; c < s->info.channels; c++) {
        char column[32];
        snprintf(column, sizeof column, "channel%d", c + 1);
        SLM_TRY(slm_table_add_column(stream->shape, column, false, ctx));
        stream->shape->columns[c].style.content = SLM_NUMBERS;
    }
    return SLIMELM_OK;
}

static slimelm_status add_samples(sound *s, const double *values, size_t count,
                                  slimelm_table *table, slm_ctx *ctx)
{
    for (size_t i = 0; i < count; i++, s->read++) {
        for (size_t c = 0; c < table->count; c++, values++) {
            if (!(fabs(*values) <= MOST_OVERSHOOT))
                return slm_fail(ctx, SLIMELM_EDATA,
                                "%s, sample %zu: %g is no sample of a sound, whose full scale is 1",
                                table->name, s->read, *values);
            long whole = lrint(*values * FULL_SCALE);
            whole = whole > INT16_MAX ? INT16_MAX : whole < -INT16_MAX ? -INT16_MAX : whole;
            table->columns[c].cells[table->rows] = slm_cell_of_whole((int32_t)whole);
        }
        table->lines[table->rows++] = s->read;
    }
    return slm_poll(ctx);
}

static slimelm_status read_sound(slm_stream *stream, slimelm_table *table, size_t rows,
                                 slm_ctx *ctx)
{
    sound *s = stream->state;
    double values[BLOCK_VALUES];
    /* A header is believed only as far as the file's own size makes likely. */
    size_t expected = slm_min(rows, (size_t)(s->info.frames < s->size ? s->info.frames : s->size));
    while (table->rows < rows) {
        size_t wanted = slm_min(BLOCK_VALUES / table->count, rows - table->rows);
        size_t count = (size_t)sf_readf_double(s->file, values, (sf_count_t)wanted);
        SLM_TRY(slm_table_reserve(table, count, expected, ctx));
        SLM_TRY(add_samples(s, values, count, table, ctx));
        if (count == wanted)
            continue;
        if (s->info.frames != SF_COUNT_MAX && (sf_count_t)s->read < s->info.frames)
            SLM_TRY(refuse_cut(stream, ctx));
        if (!s->read && !ctx->call->options->bad_rows)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "%s holds no sample (--bad-rows skip passes over it)", table->name);
        break;
    }
    return SLIMELM_OK;
}

static void close_sound(slm_stream *stream)
{
    sound *s = stream->state;
    if (s->file)
        sf_close(s->file);
}

const slm_format slm_format_sound = {.name = SLM_SOUND_FORMAT,
                                     .options = {SLM_OPT(input_format), SLM_OPT(bad_rows),
                                                 SLM_OPT(label_from), SLM_OPT(name_pattern),
                                                 SLM_OPT(labels)},
                                     .open = open_sound,
                                     .read = read_sound,
                                     .close = close_sound};
