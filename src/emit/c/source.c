/* Puts the files together: the interface, the constants, the runtime and the routines. */

#include "compile/straight.h"
#include "emit/c/earlier.h"
#include "emit/c/parts.h"
#include "emit/c/text.h"

#include <string.h>

static void append(slm_text *to, const slm_text *from)
{
    if (from->length > 0)
        slm_text_append(to, from->data, from->length);
    to->failed |= from->failed;
}

/* One struct, widest first, so that it needs no padding. */
static void add_constants(const slm_program *p, slm_text *out)
{
    SLM_TEXT(values);
    slm_text_printf(out, "static const struct slm_rt_constants {\n");
    for (size_t size = 8; size > 0; size /= 2)
        for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++) {
            if (!slm_array_is_held(p, a) || slm_type_bytes(p, a->type) != size)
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

/* A routine follows those that it calls. Private ones join the library, which drops the unused. */
static void add_routine(const slm_program *p, const slm_routine *r, bool *added, slm_text *library,
                        slm_text *roots)
{
    if (!r || added[r - p->routines])
        return;
    added[r - p->routines] = true;
    for (const slm_statement *call = r->calls; call < r->calls + r->call_count; call++) {
        add_routine(p, call->routine, added, library, roots);
        add_routine(p, call->instead, added, library, roots);
    }
    slm_c_routine(p, r, r->doc ? roots : library);
}

static slimelm_status add_code(const slm_program *p, slm_text *code, slm_ctx *ctx)
{
    bool added[SLM_MAX_ROUTINES] = {false};
    SLM_TEXT(library);
    SLM_TEXT(roots);
    slm_text_printf(&library, "%s", (const char *)slm_rt_text);
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count; r++)
        add_routine(p, r, added, &library, &roots);
    if (p->stream.push)
        slm_c_push_many(p, false, &roots);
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
    slm_text_printf(out, "%s%s", slm_c_inline_hint, slm_c_flash_access);
    if (strstr(code.data, "slm_rt_data."))
        add_constants(p, out);
    append(out, &code);
    return out->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

static void add_macro(const slm_macro *macro, slm_text *out)
{
    char literal[40];
    slm_c_literal(macro->value, macro->type, literal);
    if (macro->meaning)
        slm_text_printf(out, "\n/* %s */\n", macro->meaning);
    slm_text_printf(out, "#define SLM_PUBLIC_%s ", macro->name);
    if (macro->value == INT16_MIN) /* an int may have 16 bits */
        slm_text_printf(out, "(-32767 - 1)\n");
    else
        slm_text_printf(out, macro->value < 0 ? "(%s%s)\n" : "%s%s\n", literal,
                        macro->type == SLM_C_INT32 && macro->value > INT16_MAX ? "L" : "");
}

static void add_prototypes(const slm_program *p, slm_text *out)
{
    for (size_t k = 0; k < p->macro_count; k++)
        add_macro(&p->macros[k], out);
    slm_text_printf(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++)
        if (a->kind == SLM_RECORD)
            slm_c_record(p, a, out);
    slm_c_prototype(p, p->predict, out);
    for (const slm_routine *r = p->routines; r < p->routines + p->routine_count; r++)
        if (r->doc && r != p->predict)
            slm_c_prototype(p, r, out);
    if (p->stream.push)
        slm_c_push_many(p, true, out);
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
