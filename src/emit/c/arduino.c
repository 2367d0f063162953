#include "emit/c/parts.h"

#include "base/json.h"
#include "base/platform/files.h"
#include "emit/c/earlier.h"
#include "emit/c/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The specification requires a web page. A model has none, so it gets Arduino's own on libraries.
 */
#define LIBRARY_URL "https://docs.arduino.cc/libraries/"

enum { LONGEST_NAME = 63 }; /* of a library, its folder or a sketch */

static slimelm_status check_names(const char *folder, const char *name, slm_ctx *ctx)
{
    const char *last = folder ? slm_file_name(folder) : "";
    if (!last[strspn(last, ".")]) /* this folder, or the one above */
        last = "";
    bool legal = strlen(last) <= LONGEST_NAME;
    for (const char *c = last; *c; c++)
        legal &= isalnum((unsigned char)*c) || (c > last && strchr("_.-", *c));
    if (!legal)
        return slm_fail(
            ctx, SLIMELM_EINVAL,
            "Arduino does not allow a library's folder the name '%.100s': begin with a "
            "letter or digit, and use at most %d of those, '_', '.' and '-', as in '%.*s'",
            last, LONGEST_NAME, LONGEST_NAME, name);
    if (strlen(name) + strlen("_example") > LONGEST_NAME)
        return slm_fail(
            ctx, SLIMELM_EINVAL,
            "the name '%.100s' is too long for an Arduino example; give a shorter --name", name);
    return SLIMELM_OK;
}

static slimelm_status add_readings(const slm_program *p, slm_text *code, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    slm_c_name *names;
    size_t count;
    SLM_TRY(slm_c_names(p, &arena, &names, &count, ctx));
    for (const slm_c_name *n = names; n < names + count; n++) {
        if (strcmp(n->group, "IN") != 0)
            continue;
        const slm_input *input = &p->ports[n->position];
        char value[40];
        slm_c_literal((float)(input->width ? input->mean : input->min / 2 + input->max / 2),
                      SLM_C_FLOAT, value);
        slm_text_printf(code, "    in[SLM_PUBLIC_%s] = ", n->name);
        if (input->category_count > 0)
            slm_text_printf(code, "SLM_PUBLIC_%s;\n", n[1].name);
        else if (p->stream.push && p->predict_q)
            slm_text_printf(code, "(int16_t)((%s - SLM_PUBLIC_OFFSET_%s) * SLM_PUBLIC_SCALE_%s);\n",
                            value, n->name, n->name);
        else
            slm_text_printf(code, "%s;\n", value);
    }
    return SLIMELM_OK;
}

static slimelm_status add_sketch(const slm_c_request *request, slm_text *out, slm_ctx *ctx)
{
    SLM_TEXT(code);
    const slm_program *p = request->program;
    bool whole = p->stream.push && p->predict_q;
    slm_text_printf(
        &code,
        "// Prints the model's answer on the serial port. Put your own readings in loop().\n"
        "#include <%s>\n\n"
        "static const char *const names[] = SLM_PUBLIC_OUTPUT_NAMES;\n%s\n"
        "void setup()\n{\n    Serial.begin(9600);\n%s}\n\nvoid loop()\n{\n"
        "    %s in[SLM_PUBLIC_%s];\n    %s out[SLM_PUBLIC_OUTPUTS];\n",
        request->header_name, p->stream.push ? "static slm_public_stream stream;\n" : "",
        p->stream.push ? "    slm_public_reset(&stream);\n" : "", whole ? "int16_t" : "slm_rt_real",
        p->stream.push ? "CHANNELS" : "INPUTS", whole ? "int32_t" : "slm_rt_real");
    SLM_TRY(add_readings(p, &code, ctx));
    slm_text_printf(
        &code, "%s",
        p->stream.push
            ? "    int answer = slm_public_push(&stream, in, out); // once for each sample\n"
              "    if (answer == SLM_PUBLIC_WAITING)\n        return;\n"
            : "    int answer = slm_public_predict(in, out);\n");
    slm_task task = p->model->encoder.task;
    slm_text_printf(&code,
                    "%s\n    for (int k = 0; k < SLM_PUBLIC_OUTPUTS; k++) {\n"
                    "        Serial.print(F(\"  \"));\n        Serial.print(names[k]);\n"
                    "        Serial.print(' ');\n        Serial.println(out[k]%s);\n    }\n%s}\n",
                    task == SLM_TASK_CLASSIFICATION ? "    Serial.println(names[answer]);"
                    : task == SLM_TASK_ANOMALY
                        ? "    Serial.println(answer ? F(\"anomaly\") : F(\"normal\"));"
                        : "    (void)answer;",
                    whole ? "" : ", 3", p->stream.push ? "" : "    delay(1000);\n");
    slm_c_rename(request, &code, out);
    slm_seal(out, "// ", "");
    return out->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

/* `pattern` gives the path within the folder from the library's name. Only a file that its user may
 * edit has a `signature`. */
static slimelm_status add_file(json_t **files, const char *folder, const char *pattern,
                               const char *name, const char *signature, const char *text,
                               slm_ctx *ctx)
{
    SLM_TEXT(path);
    bool stays = false;
    slm_text_printf(&path, "%s/", folder ? folder : "");
    size_t within = path.length;
    slm_text_printf(&path, pattern, name, name);
    if (path.failed)
        return slm_no_memory(ctx);
    if (signature && folder)
        SLM_TRY(slm_check_earlier_editable(path.data, signature, &stays, ctx));
    if (!stays)
        slm_json_set(files, path.data + within, json_string(text));
    return SLIMELM_OK;
}

slimelm_status slm_arduino_library(const slm_c_request *request, const char *folder,
                                   const char *header, const char *source, slm_text *out,
                                   slm_ctx *ctx)
{
    SLM_TEXT(properties);
    SLM_TEXT(sketch);
    const char *name = request->prefix;
    SLM_TRY(check_names(folder, name, ctx));
    SLM_TRY(add_sketch(request, &sketch, ctx));
    slm_text_printf(&properties,
                    "name=%s\nversion=1.0.0\nauthor=slimelm\nmaintainer=slimelm\n"
                    "sentence=A model exported by slimelm " SLM_VERSION ".\n"
                    "paragraph=The top of %s.h lists its inputs and outputs.\n"
                    "category=Data Processing\nurl=" LIBRARY_URL
                    "\narchitectures=*\nincludes=%s.h\n",
                    name, name, name);
    slm_seal(&properties, "# seal=", ""); /* some readers want a key on every line */
    if (properties.failed)
        return slm_no_memory(ctx);
    json_auto_t *files = json_object();
    SLM_TRY(add_file(&files, folder, "library.properties", name, "slimelm", properties.data, ctx));
    SLM_TRY(add_file(&files, folder, "src/%s.h", name, NULL, header, ctx));
    SLM_TRY(add_file(&files, folder, "src/%s.c", name, NULL, source, ctx));
    SLM_TRY(
        add_file(&files, folder, "examples/%s_example/%s_example.ino", name, "", sketch.data, ctx));
    char *text;
    SLM_TRY(slm_json_finish(json_incref(files), &text, ctx));
    slm_text_append(out, text, strlen(text));
    free(text);
    return SLIMELM_OK;
}
