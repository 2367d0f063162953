#include "data/xlsx/workbook.h"

#include "base/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { MOST_SHEETS = 10000, MOST_FORMATS = 4096 };

typedef struct {
    slm_workbook *book;
    const char *folder; /* of the workbook's own part, with its slash */
    const char *main, *strings, *styles;
    slm_rich_text rich;
    bool in_cell_styles;
    char shows[MOST_FORMATS];
} loader;

static void loader_free(loader *l)
{
    slm_text_free(&l->rich.text);
}

slimelm_status slm_workbook_push(slm_workbook *book, slm_text *list, const void *item, size_t size,
                                 slm_ctx *ctx)
{
    slm_text_append(list, item, size);
    if (list->failed)
        return slm_no_memory(ctx);
    if (list->length / size % 4096)
        return SLIMELM_OK;
    return slm_require_memory(ctx, (double)(list->length + book->words.bytes), "the workbook",
                              "save the sheet as CSV");
}

static slimelm_status join(loader *l, const char *folder, const char *name, const char *suffix,
                           const char **out, slm_ctx *ctx)
{
    char path[512];
    snprintf(path, sizeof path, "%s%s%s", *name == '/' ? "" : folder, name + (*name == '/'),
             suffix);
    *out = slm_strdup(&l->book->words.memory, path);
    return *out ? SLIMELM_OK : slm_no_memory(ctx);
}

static slimelm_status start_link(void *user, const char *name, const char **attributes,
                                 slm_ctx *ctx)
{
    loader *l = user;
    const char *type = strrchr(slm_xml_attribute(attributes, "Type"), '/');
    if (strcmp(name, "Relationship") != 0 || !type)
        return SLIMELM_OK;
    const char **part = strcmp(type, "/officeDocument") == 0  ? &l->main
                        : strcmp(type, "/sharedStrings") == 0 ? &l->strings
                        : strcmp(type, "/styles") == 0        ? &l->styles
                                                              : NULL;
    slm_sheet *sheets = SLM_ITEMS(slm_sheet, l->book->sheets);
    const char *id = slm_xml_attribute(attributes, "Id");
    for (size_t i = 0;
         strcmp(type, "/worksheet") == 0 && i < SLM_ITEM_COUNT(slm_sheet, l->book->sheets); i++)
        if (strcmp(sheets[i].id, id) == 0)
            part = &sheets[i].part;
    if (!part || *part)
        return SLIMELM_OK;
    return join(l, l->folder, slm_xml_attribute(attributes, "Target"), "", part, ctx);
}

static slimelm_status start_book(void *user, const char *name, const char **attributes,
                                 slm_ctx *ctx)
{
    slm_workbook *book = ((loader *)user)->book;
    book->from_1904 |= strspn(slm_xml_attribute(attributes, "date1904"), "1t") > 0;
    book->uncalculated |= strspn(slm_xml_attribute(attributes, "fullCalcOnLoad"), "1t") > 0;
    if (strcmp(name, "sheet") != 0)
        return SLIMELM_OK;
    if (SLM_ITEM_COUNT(slm_sheet, book->sheets) == MOST_SHEETS)
        return slm_fail(ctx, SLIMELM_ELIMIT, "the workbook is past the limit of %d sheets",
                        MOST_SHEETS);
    slm_sheet sheet = {.name =
                           slm_strdup(&book->words.memory, slm_xml_attribute(attributes, "name")),
                       .id = slm_strdup(&book->words.memory, slm_xml_attribute(attributes, "id")),
                       .hidden = strstr(slm_xml_attribute(attributes, "state"), "idden") != NULL};
    if (!sheet.name || !sheet.id)
        return slm_no_memory(ctx);
    return slm_workbook_push(book, &book->sheets, &sheet, sizeof sheet, ctx);
}

/* Judged outside its quotes and brackets. [h], [m] and [s] show elapsed time, which is a number. */
static char read_format(const char *code)
{
    bool date = false, time = false, month = false;
    for (const char *p = code; *p; p++) {
        if (*p == '[' && p[1] != ']' && p[1 + strspn(p + 1, "hHmMsS")] == ']')
            return SLM_SHOWS_NUMBER;
        date |= (*p | 0x20) == 'y' || (*p | 0x20) == 'd';
        time |= (*p | 0x20) == 'h' || (*p | 0x20) == 's';
        month |= (*p | 0x20) == 'm';
        if (*p == '"' || *p == '[')
            p += 1 + strcspn(p + 1, *p == '[' ? "]" : "\"");
        else if (strchr("\\_*", *p))
            p++;
        if (!*p)
            break;
    }
    return (char)(date || (month && !time) ? SLM_SHOWS_DATE : time);
}

static slimelm_status start_style(void *user, const char *name, const char **attributes,
                                  slm_ctx *ctx)
{
    loader *l = user;
    size_t id = strtoul(slm_xml_attribute(attributes, "numFmtId"), NULL, 10);
    if (strcmp(name, "numFmt") == 0 && id < MOST_FORMATS)
        l->shows[id] = read_format(slm_xml_attribute(attributes, "formatCode"));
    if (strcmp(name, "cellXfs") == 0 || strcmp(name, "cellStyleXfs") == 0)
        l->in_cell_styles = strcmp(name, "cellXfs") == 0;
    if (strcmp(name, "xf") != 0 || !l->in_cell_styles)
        return SLIMELM_OK;
    return slm_workbook_push(l->book, &l->book->shows, &l->shows[id < MOST_FORMATS ? id : 0], 1,
                             ctx);
}

void slm_rich_text_tag(slm_rich_text *rich, const char *name, const char *text_or_null)
{
    if (strcmp(name, "rPh") == 0)
        rich->phonetic = !text_or_null;
    else if (text_or_null && !rich->phonetic && strcmp(name, "t") == 0)
        slm_text_append(&rich->text, text_or_null, strlen(text_or_null));
}

/* Characters that XML cannot hold are written _xHHHH_. Carriage returns go, as in text files. */
static size_t unescape(char *text)
{
    char *out = text;
    for (const char *p = text; *p;) {
        if (p[0] != '_' || p[1] != 'x' || strspn(p + 2, "0123456789abcdefABCDEF") != 4 ||
            p[6] != '_') {
            *out++ = *p++;
            continue;
        }
        utf8proc_int32_t code = (utf8proc_int32_t)strtoul(p + 2, NULL, 16);
        p += 7;
        if (code && code != '\r')
            out += utf8proc_encode_char(utf8proc_codepoint_valid(code) ? code : 0xfffd,
                                        (utf8proc_uint8_t *)out);
    }
    *out = '\0';
    return (size_t)(out - text);
}

slimelm_status slm_rich_text_take(slm_rich_text *rich, slm_workbook *book, slm_cell *out,
                                  slm_ctx *ctx)
{
    slm_text_append(&rich->text, "", 0);
    if (rich->text.failed)
        return slm_no_memory(ctx);
    const char *text = rich->text.data;
    size_t length = unescape(rich->text.data);
    rich->text.length = 0;
    if (length > SLM_MAX_CELL_BYTES)
        return slm_fail(ctx, SLIMELM_ELIMIT, "a cell is past the limit of %d MiB",
                        SLM_MAX_CELL_BYTES >> 20);
    slm_trim(&text, &length);
    *out = slm_cell_read(&book->words, text, length, ctx->call->options->missing);
    return book->words.failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

static slimelm_status start_string(void *user, const char *name, const char **attributes,
                                   slm_ctx *ctx)
{
    (void)attributes, (void)ctx;
    slm_rich_text_tag(&((loader *)user)->rich, name, NULL);
    return SLIMELM_OK;
}

static slimelm_status end_string(void *user, const char *name, const char *text, slm_ctx *ctx)
{
    loader *l = user;
    slm_rich_text_tag(&l->rich, name, text);
    if (strcmp(name, "si") != 0)
        return SLIMELM_OK;
    slm_cell cell;
    SLM_TRY(slm_rich_text_take(&l->rich, l->book, &cell, ctx));
    return slm_workbook_push(l->book, &l->book->strings, &cell, sizeof cell, ctx);
}

static slimelm_status find_parts(loader *l, slm_ctx *ctx)
{
    slm_archive *archive = &l->book->archive;
    const slm_xml_handlers links = {start_link, NULL};
    if (slm_archive_has(archive, "_rels/.rels"))
        SLM_TRY(slm_archive_parse(archive, "_rels/.rels", links, l, ctx));
    if (!l->main && slm_archive_has(archive, "xl/workbook.xml"))
        l->main = "xl/workbook.xml";
    if (!l->main || strstr(l->main, ".bin"))
        return slm_fail(ctx, SLIMELM_EDATA,
                        "this zip archive is not an .xlsx workbook; unpack it, "
                        "or save the sheet as .xlsx or CSV");
    SLM_TRY(slm_archive_parse(archive, l->main, (slm_xml_handlers){start_book, NULL}, l, ctx));
    const char *slash = strrchr(l->main, '/'), *file = slash ? slash + 1 : l->main, *folder, *path;
    char *parent;
    SLM_COPY(ctx, &l->book->words.memory, parent, l->main, strlen(l->main) + 1);
    parent[file - l->main] = '\0';
    l->folder = parent;
    SLM_TRY(join(l, parent, "_rels/", "", &folder, ctx));
    SLM_TRY(join(l, folder, file, ".rels", &path, ctx));
    return slm_archive_parse(archive, path, links, l, ctx);
}

slimelm_status slm_workbook_open(slm_workbook *book, const void *bytes, size_t count, slm_ctx *ctx)
{
    SLM_SCOPED(loader, l, loader_free);
    l.book = book;
    l.folder = "";
    /* The built-in formats from 14 on: ECMA-376 part 1, 18.8.30. */
    static const char built_in[] =
        "ddddttttd....dddddttddd........t.t..ddddddddd............ddddttdt.td";
    for (size_t i = 0; built_in[i]; i++)
        l.shows[14 + i] = (char)(built_in[i] == 'd' ? SLM_SHOWS_DATE : built_in[i] == 't');
    SLM_TRY(slm_archive_open(&book->archive, bytes, count, ctx));
    SLM_TRY(find_parts(&l, ctx));
    if (l.styles)
        SLM_TRY(slm_archive_parse(&book->archive, l.styles, (slm_xml_handlers){start_style, NULL},
                                  &l, ctx));
    if (l.strings && slm_archive_has(&book->archive, l.strings))
        SLM_TRY(slm_archive_parse(&book->archive, l.strings,
                                  (slm_xml_handlers){start_string, end_string}, &l, ctx));
    return SLIMELM_OK;
}

void slm_workbook_close(slm_workbook *book)
{
    slm_archive_close(&book->archive);
    slm_arena_free(&book->words.memory);
    slm_text_free(&book->sheets);
    slm_text_free(&book->strings);
    slm_text_free(&book->shows);
    slm_text_free(&book->cells);
}
