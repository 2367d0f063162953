/* Puts the files together: the interface, the constants, the runtime and the routines. */
#include "emit/c/source.h"

#include "emit/c/interface.h"
#include "emit/c/paste.h"
#include "emit/c/routines.h"
#include "emit/c/seal.h"
#include "emit/c/text.h"

#include <ctype.h>
#include <string.h>

static void append(slm_text *to, const slm_text *from)
{
    if (from->length > 0)
        slm_text_append(to, from->data, from->length);
    to->failed |= from->failed;
}

static bool is_held(const slm_program *p, const slm_array *a, const char *code)
{
    size_t length = strlen(a->name);
    for (const char *c = code; a->values && p->straight && (c = strstr(c, "slm_rt_data."));) {
        c += strlen("slm_rt_data.");
        if (strncmp(c, a->name, length) == 0 && c[length] != '_' &&
            !isalnum((unsigned char)c[length]))
            return true;
    }
    return a->values && !p->straight;
}

/* One struct, widest first, so that it needs no padding. */
static void add_constants(const slm_program *p, const char *code, slm_text *out)
{
    SLM_TEXT(values);
    slm_text_printf(out, "static const struct slm_rt_constants {\n");
    for (size_t size = 8; size > 0; size /= 2)
        for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++) {
            if (!is_held(p, a, code) || slm_type_bytes(p, a->type) != size)
                continue;
            size_t start = out->length;
            slm_text_printf(out, "    %s %s[%zu]; ", slm_c_type_name(p, a->type), a->name,
                            a->count);
            slm_text_printf(out, "%*s/* %s */\n", (int)(36 - slm_min(out->length - start, 36)), "",
                            a->meaning);
            slm_text_printf(&values, "    /* %s */\n", a->name);
            slm_c_initializer(&values, a);
        }
    slm_text_printf(out, "} slm_rt_data SLM_RT_FLASH = {\n");
    append(out, &values);
    slm_text_printf(out, "};\n\n");
}

static slimelm_status add_code(const slm_program *p, slm_text *code, slm_ctx *ctx)
{
    SLM_TEXT(library);
    SLM_TEXT(roots);
    slm_text_printf(&library, "%s", (const char *)slm_rt_text);
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count; r++)
        slm_c_routine(p, r, r->doc ? &roots : &library);
    append(&roots, &p->own.definitions);
    if (library.failed || roots.failed)
        return slm_no_memory(ctx);
    SLM_TRY(slm_c_link(library.data, roots.data, code, ctx));
    append(code, &roots);
    return code->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

static slimelm_status add_body(const slm_program *p, slm_text *out, slm_ctx *ctx)
{
    SLM_TEXT(code);
    SLM_TRY(add_code(p, &code, ctx));
    if (p->precision == SLM_DOUBLE)
        slm_text_printf(out,
                        "#if defined(__SIZEOF_DOUBLE__) && (__SIZEOF_DOUBLE__ < 8)\n"
                        "#error \"double has only 32 bits here; export with --precision float\"\n"
                        "#endif\n\n");
    if (slm_is_integer(p->precision))
        slm_text_printf(
            out, "/* Nothing below can overflow, whatever the inputs. Shifts of negative values "
                 "must round down, as\n   they do with every common compiler. */\n"
                 "typedef char slm_rt_needs_signed_shifts[((-3 >> 1) == -2) ? 1 : -1];\n\n");
    slm_text_printf(out, "%s", slm_c_flash_access);
    if (strstr(code.data, "slm_rt_data."))
        add_constants(p, code.data, out);
    append(out, &code);
    return out->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

static void add_prototypes(const slm_program *p, slm_text *out)
{
    append(out, &p->own.macros);
    slm_text_printf(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    slm_c_prototype(p, p->predict, out);
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count; r++)
        if (r->doc && r != p->predict)
            slm_c_prototype(p, r, out);
    append(out, &p->own.declarations);
    slm_text_printf(out, "#ifdef __cplusplus\n}\n#endif\n\n");
}

slimelm_status slm_c_write(const slm_c_request *request, slm_text *header, slm_text *source,
                           slm_ctx *ctx)
{
    const slm_program *p = request->program;
    SLM_TEXT(macros);
    SLM_TEXT(prototypes);
    SLM_TEXT(body);
    SLM_TRY(add_body(p, &body, ctx));
    SLM_TRY(slm_c_interface(request, header, &macros, ctx));
    bool math = !slm_is_integer(p->precision) || strstr(body.data, "SLM_RT_MATH");
    slm_text_printf(header,
                    "#ifndef %s_SLIMELM_H\n#define %s_SLIMELM_H\n\n%s#include <stddef.h>\n"
                    "#include <stdint.h>\n\n",
                    request->capitals, request->capitals, math ? "#include <math.h>\n" : "");
    append(header, &macros);
    add_prototypes(p, &prototypes);
    slm_c_rename(request, &prototypes, header);
    if (request->header_name)
        slm_text_printf(source,
                        "/* " SLM_C_SOURCE_SIGNATURE " Do not edit. */\n#include \"%s\"\n\n",
                        request->header_name);
    else
        slm_text_printf(header, "/* The rest is private. */\n\n");
    slm_c_rename(request, &body, request->header_name ? source : header);
    slm_text_printf(header, "#endif\n");
    slm_seal(header, "/* ", " */");
    if (request->header_name)
        slm_seal(source, "/* ", " */");
    return header->failed || source->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}
