#include "export/c/earlier.h"

#include "core/file.h"
#include "export/c/interface.h"
#include "platform/files.h"

#include <string.h>

/* Whether a line defines a position, a count or a scale. */
static bool is_interface(const char *line, const char *capitals)
{
    static const char *const groups[] = {"_IN_",     "_IS_",      "_OUT_",   "_SCALE_",
                                         "_OFFSET_", "_OUTPUTS ", "_INPUTS "};
    size_t start = strlen("#define "), length = strlen(capitals);
    if (strncmp(line, "#define ", start) != 0 || strncmp(line + start, capitals, length) != 0)
        return false;
    for (size_t k = 0; k < SLM_LENGTH(groups); k++)
        if (strncmp(line + start + length, groups[k], strlen(groups[k])) == 0)
            return true;
    return false;
}

static bool has_line(const char *text, char *line, size_t length)
{
    char end = line[length];
    line[length] = 0;
    const char *found = text;
    while ((found = strstr(found, line)) && found[length] != '\n')
        found++;
    line[length] = end;
    return found;
}

slimelm_status slm_c_check_earlier(const slm_c_request *request, const char *path, bool named,
                                   const char *header, slm_ctx *ctx)
{
    SLM_TEXT(earlier);
    slm_file_facts facts;
    if (slm_path_facts(path, &facts) != 0 || facts.kind != SLM_FILE_ORDINARY)
        return SLIMELM_OK;
    SLM_TRY(slm_read_file(path, &earlier, ctx));
    if (earlier.length == 0)
        return SLIMELM_OK;
    const char *signature = strstr(earlier.data, SLM_C_SIGNATURE);
    if (!signature || signature > earlier.data + strcspn(earlier.data, "\n"))
        return named ? SLIMELM_OK
                     : slm_fail(ctx, SLIMELM_EINVAL,
                                "the header would replace '%s', which is not an export; choose "
                                "another name, or remove that file",
                                path);
    /* Release 1 wrote no hash, so the macros themselves are compared too. */
    char *changed = NULL, *hash = NULL;
    for (char *line = earlier.data; *line && !changed; line += strspn(line, "\r\n")) {
        size_t length = strcspn(line, "\r\n"), word = strcspn(line + slm_min(length, 8), " ");
        bool hashes =
            length > 18 && word >= 10 && strncmp(line + word - 2, "_INTERFACE 0x", 13) == 0;
        if (is_interface(line, request->capitals) && !has_line(header, line, length))
            changed = line;
        else if (hashes && !has_line(header, line, length))
            hash = line;
        line += length;
    }
    changed = changed ? changed : hash;
    if (changed)
        slm_note(ctx,
                 "the interface differs from that of the earlier '%s', which had '%.*s'. Firmware "
                 "that relies on it must change; train with --like to keep it",
                 path, (int)strcspn(changed, "\r\n"), changed);
    return SLIMELM_OK;
}
