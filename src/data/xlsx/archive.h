/* XML parts of a zip archive in memory, with limits on size and nesting. */
#ifndef SLM_DATA_XLSX_ARCHIVE_H
#define SLM_DATA_XLSX_ARCHIVE_H

#include "base/text.h"

enum { SLM_MAX_NESTING = 64 };

/* Zero is closed. */
typedef struct {
    struct zip *zip;
    double allowance; /* bytes that may still be unpacked */
} slm_archive;

/* Borrows `bytes`. */
slimelm_status slm_archive_open(slm_archive *archive, const void *bytes, size_t count,
                                slm_ctx *ctx);
void slm_archive_close(slm_archive *archive);
bool slm_archive_has(const slm_archive *archive, const char *part);

/* Names come without their namespace prefix. `text` is what an element held after its last child.
 */
typedef struct {
    slimelm_status (*start)(void *user, const char *name, const char **attributes, slm_ctx *ctx);
    slimelm_status (*end)(void *user, const char *name, const char *text,
                          slm_ctx *ctx); /* or NULL */
} slm_xml_handlers;

slimelm_status slm_archive_parse(slm_archive *archive, const char *part, slm_xml_handlers handlers,
                                 void *user, slm_ctx *ctx);

/* An attribute's value, or "". */
const char *slm_xml_attribute(const char **attributes, const char *name);

#endif
