#include "data/xlsx/archive.h"

#include "data/source/source.h"
#include "data/table/cell.h"

#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zip.h>

enum { PIECE = 1 << 16, NAME_ROOM = 512 };

typedef struct {
    XML_Parser parser;
    zip_file_t *file;
    slm_xml_handlers handlers;
    void *user;
    slm_ctx *ctx;
    slimelm_status status;
    slm_text text;
    size_t depth, since_tag; /* bytes */
} parse;

static void parse_free(parse *p)
{
    if (p->parser)
        XML_ParserFree(p->parser);
    if (p->file)
        zip_fclose(p->file);
    slm_text_free(&p->text);
}

static slimelm_status fail_zip(zip_error_t *error, slm_ctx *ctx)
{
    if (zip_error_code_zip(error) == ZIP_ER_MEMORY)
        return slm_no_memory(ctx);
    return slm_fail(ctx, SLIMELM_EDATA, "the workbook is damaged or cut short (%s)",
                    zip_error_strerror(error));
}

slimelm_status slm_archive_open(slm_archive *archive, const void *bytes, size_t count, slm_ctx *ctx)
{
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source = zip_source_buffer_create(bytes, count, 0, &error);
    archive->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    archive->allowance = fmax(SLM_EXPANSION_FLOOR, SLM_MAX_EXPANSION * (double)count);
    slimelm_status status = archive->zip ? SLIMELM_OK : fail_zip(&error, ctx);
    if (!archive->zip)
        zip_source_free(source);
    zip_error_fini(&error);
    return status;
}

void slm_archive_close(slm_archive *archive)
{
    if (archive->zip)
        zip_discard(archive->zip);
    archive->zip = NULL;
}

/* A part's name is a URI: this resolves its dots and %20s, and the backslashes of some writers. */
static char *resolve(const char *name, char out[static NAME_ROOM])
{
    size_t length = 0;
    for (size_t step; *name; name += step + (name[step] != '\0')) {
        step = strcspn(name, "/\\");
        if (strspn(name, ".") >= step) {
            while (step == 2 && length && out[--length] != '/') {
            }
            continue;
        }
        for (size_t i = 0; i < step && length + 2 < NAME_ROOM; i++) {
            if (!i)
                out[length++] = '/';
            bool coded = name[i] == '%' && strspn(name + i + 1, "0123456789abcdefABCDEF") >= 2;
            out[length++] =
                (char)(coded ? strtol((char[]){name[i + 1], name[i + 2], 0}, NULL, 16) : name[i]);
            i += coded ? 2 : 0;
        }
    }
    out[length] = '\0';
    return out;
}

static zip_int64_t find_part(const slm_archive *archive, const char *part)
{
    char wanted[NAME_ROOM], found[NAME_ROOM];
    resolve(part, wanted);
    for (zip_int64_t i = zip_get_num_entries(archive->zip, 0); i-- > 0;) {
        const char *name = zip_get_name(archive->zip, (zip_uint64_t)i, 0);
        if (name && strcasecmp(resolve(name, found), wanted) == 0)
            return i;
    }
    return -1;
}

bool slm_archive_has(const slm_archive *archive, const char *part)
{
    return find_part(archive, part) >= 0;
}

static const char *local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *slm_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(local_name(*attributes), name) == 0)
            return attributes[1];
    return "";
}

static void after_tag(parse *p, slimelm_status status)
{
    p->status = status;
    p->text.length = p->since_tag = 0;
    if (status != SLIMELM_OK)
        XML_StopParser(p->parser, XML_FALSE);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    parse *p = data;
    if (p->status != SLIMELM_OK)
        return;
    if (++p->depth > SLM_MAX_NESTING)
        after_tag(p, slm_fail(p->ctx, SLIMELM_ELIMIT,
                              "its XML is nested past the limit of %d levels", SLM_MAX_NESTING));
    else
        after_tag(p, p->handlers.start(p->user, local_name(name), attributes, p->ctx));
}

static void on_end(void *data, const char *name)
{
    parse *p = data;
    if (p->status != SLIMELM_OK)
        return;
    p->depth--;
    const char *text = p->text.length ? p->text.data : "";
    if (p->text.failed)
        after_tag(p, slm_no_memory(p->ctx));
    else
        after_tag(p, p->handlers.end ? p->handlers.end(p->user, local_name(name), text, p->ctx)
                                     : SLIMELM_OK);
}

static void on_text(void *data, const char *text, int length)
{
    slm_text_append(&((parse *)data)->text, text, (size_t)length);
}

/* A document type could declare entities that expand without bound. */
static void on_doctype(void *data, const char *name, const char *system, const char *public,
                       int subset)
{
    (void)name, (void)system, (void)public, (void)subset;
    parse *p = data;
    after_tag(p, slm_fail(p->ctx, SLIMELM_EDATA,
                          "its XML declares a document type, as no workbook does"));
}

static slimelm_status feed(slm_archive *archive, parse *p, const char *part, bool *done,
                           slm_ctx *ctx)
{
    void *piece = XML_GetBuffer(p->parser, PIECE);
    if (!piece)
        return slm_no_memory(ctx);
    zip_int64_t count = zip_fread(p->file, piece, PIECE);
    if (count < 0)
        return fail_zip(zip_file_get_error(p->file), ctx);
    archive->allowance -= (double)count;
    if (archive->allowance < 0)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "it unpacks to more than the limit of %d times its size",
                        SLM_MAX_EXPANSION);
    if (p->since_tag > SLM_MAX_CELL_BYTES + PIECE)
        return slm_fail(ctx, SLIMELM_ELIMIT, "a cell is past the limit of %d MiB",
                        SLM_MAX_CELL_BYTES >> 20);
    p->since_tag += (size_t)count;
    *done = count == 0;
    if (XML_ParseBuffer(p->parser, (int)count, *done) == XML_STATUS_OK || p->status != SLIMELM_OK)
        return p->status;
    enum XML_Error error = XML_GetErrorCode(p->parser);
    if (error == XML_ERROR_NO_MEMORY)
        return slm_no_memory(ctx);
    return slm_fail(ctx, SLIMELM_EDATA, "the workbook is damaged (%.100s: %s)", part,
                    XML_ErrorString(error));
}

slimelm_status slm_archive_parse(slm_archive *archive, const char *part, slm_xml_handlers handlers,
                                 void *user, slm_ctx *ctx)
{
    SLM_SCOPED(parse, p, parse_free);
    p = (parse){.handlers = handlers, .user = user, .ctx = ctx};
    zip_int64_t index = find_part(archive, part);
    if (index < 0)
        return slm_fail(ctx, SLIMELM_EDATA, "the workbook is damaged (it lacks %.100s)", part);
    p.file = zip_fopen_index(archive->zip, (zip_uint64_t)index, 0);
    if (!p.file)
        return fail_zip(zip_get_error(archive->zip), ctx);
    p.parser = XML_ParserCreate(NULL);
    if (!p.parser)
        return slm_no_memory(ctx);
    XML_SetUserData(p.parser, &p);
    XML_SetElementHandler(p.parser, on_start, on_end);
    XML_SetCharacterDataHandler(p.parser, on_text);
    XML_SetStartDoctypeDeclHandler(p.parser, on_doctype);
    for (bool done = false; !done;) {
        SLM_TRY(slm_poll(ctx));
        SLM_TRY(feed(archive, &p, part, &done, ctx));
    }
    return SLIMELM_OK;
}
