/* A program's routines become straight lists of calls, and its arrays become offsets. */
#include "compile/image/image.h"

#include "compile/image/rules.h"
#include "device/image/check.h"

#include <string.h>

enum { MOST_BYTES = UINT16_MAX - 3, MOST_CALLS = 192, UNPLACED = -1 };

/* The learner has scratch arrays of its own, so that it leaves those which the guard reads. */
typedef enum { STEPPING, LEARNING, FRAMES } frame;

/* A call of an operation, or else a mark. */
typedef struct {
    const slm_operation *op;
    unsigned mark;
    frame frame;
    slm_argument arguments[SLM_MAX_OPERANDS];
    unsigned use;
    slm_argument target; /* where a result is stored, or what a required call returns */
    size_t passed;       /* the calls that a required one then passes over */
} entry;

typedef struct {
    const slm_program *p;
    slm_argument bound[SLM_MAX_ARRAYS]; /* what each parameter stands for, while it is in use */
    size_t count;
    entry code[MOST_CALLS];
    frame frame;
    bool encoded; /* the features are in memory, so the calls that make them are left out */
    long offset[FRAMES][SLM_MAX_ARRAYS]; /* in memory, or for a constant in the image */
    size_t memory, size;
    slm_rt_image_header header;
} writer;

static slimelm_status cannot_hold(slm_ctx *ctx, const char *what, const char *name)
{
    return slm_fail(ctx, SLIMELM_ELIMIT, "an image cannot hold %s '%s'; export the model as C",
                    what, name);
}

static size_t index_of(const writer *w, const slm_array *array)
{
    return (size_t)(array - w->p->arrays);
}

static slm_argument resolved(const writer *w, slm_argument a)
{
    slm_argument bound = a.array ? w->bound[index_of(w, a.array)] : a;
    return a.array && bound.array ? SLM_AT(bound.array, bound.number + a.number) : a;
}

static bool writes(const entry *e, const slm_array *array)
{
    for (int k = 0; e->op && k < e->op->operand_count; k++)
        if (e->arguments[k].array == array && e->op->operands[k].access == SLM_OPERAND_WRITE)
            return true;
    return false;
}

/* The last place takes what does not fit, and add_routine refuses that. */
static void add(writer *w, entry e)
{
    e.frame = w->frame;
    w->code[slm_min(w->count++, MOST_CALLS - 1)] = e;
}

static slimelm_status add_calls(writer *w, const slm_routine *r, entry result, bool may_return,
                                slm_ctx *ctx);

static slimelm_status add_call(writer *w, const slm_statement *call, entry e, bool may_return,
                               slm_ctx *ctx)
{
    for (size_t k = 0; k < call->argument_count; k++)
        e.arguments[k] = resolved(w, call->arguments[k]);
    e.op = call->op;
    if (call->op && !(w->encoded && (writes(&e, w->p->x) || writes(&e, w->p->inputs))))
        add(w, e);
    if (call->op || (w->encoded && call->routine == w->p->front))
        return SLIMELM_OK;
    slm_argument outer[SLM_MAX_PARAMETERS];
    for (size_t k = 0; k < call->argument_count; k++) {
        slm_argument *bound = &w->bound[index_of(w, call->routine->parameters[k])];
        outer[k] = *bound;
        *bound = e.arguments[k];
    }
    SLM_TRY(
        add_calls(w, call->routine, (entry){.use = e.use, .target = e.target}, may_return, ctx));
    for (size_t k = 0; k < call->argument_count; k++)
        w->bound[index_of(w, call->routine->parameters[k])] = outer[k];
    return SLIMELM_OK;
}

/* `result` says how the routine's result is used. A return from its middle sets the result of the
 * outermost routine. So it `may_return` only if that is right, or is sure to be set again. */
static slimelm_status add_calls(writer *w, const slm_routine *r, entry result, bool may_return,
                                slm_ctx *ctx)
{
    const slm_statement *returned = slm_routine_result(r);
    size_t required[SLM_MAX_CALLS], count = 0;
    if (result.use > SLM_RT_IMAGE_RETURNED && !returned)
        return cannot_hold(ctx, "the routine", r->name);
    for (const slm_statement *call = r->calls; call < r->calls + r->call_count; call++) {
        entry e = call == returned ? result : (entry){0};
        if (call->required)
            e = (entry){.use = SLM_RT_IMAGE_REQUIRED, .target = SLM_INT(call->otherwise)};
        else if (call->into.array)
            e = (entry){.use = SLM_RT_IMAGE_STORED, .target = resolved(w, call->into)};
        if (call->instead || call->times > 1 ||
            (call->required && (!may_return || call->into.array || !call->op)))
            return cannot_hold(ctx, "the routine", r->name);
        bool settled = returned && (call == returned || (call < returned && returned->op));
        SLM_TRY(add_call(w, call, e, may_return && settled && e.use <= SLM_RT_IMAGE_RETURNED, ctx));
        if (call->required)
            required[count++] = slm_min(w->count, MOST_CALLS) - 1;
    }
    while (count-- > 0)
        w->code[required[count]].passed = w->count - required[count] - 1;
    return SLIMELM_OK;
}

/* The state in which a stream keeps its faults, or NULL. */
static const slm_array *faults_of(const slm_program *p)
{
    const slm_routine *faults = slm_routine_named(p, "faults");
    return faults ? faults->gives : NULL;
}

/* The C export's guard looks for faults in its window. An image's has the stream's to go by. */
static void add_fault_test(writer *w)
{
    slm_image_rule rule;
    if (faults_of(w->p) && slm_image_rule_of("is_faultless_q", 0, &rule))
        add(w, (entry){rule.op,
                       .arguments = {SLM_ALL(faults_of(w->p)), SLM_INT(0), SLM_INT(0), SLM_INT(0),
                                     SLM_ALL(NULL)},
                       .use = SLM_RT_IMAGE_REQUIRED, .target = SLM_INT(1),
                       .passed = SLM_RT_IMAGE_NO_ANSWER});
}

static slimelm_status add_routine(writer *w, unsigned mark, const slm_routine *r, slm_ctx *ctx)
{
    if (!r)
        return SLIMELM_OK;
    add(w, (entry){.mark = mark});
    if (mark == SLM_RT_IMAGE_UNFAMILIAR)
        add_fault_test(w);
    SLM_TRY(add_calls(w, r, (entry){.use = SLM_RT_IMAGE_RETURNED}, true, ctx));
    return w->count < MOST_CALLS - 1 ? SLIMELM_OK : cannot_hold(ctx, "all the calls of", r->name);
}

/* A step that ends before any call has written the outputs leaves the caller's alone. */
static void mark_waiting(writer *w)
{
    for (size_t k = 0; k < w->count && !writes(&w->code[k], w->p->out_q); k++)
        if (k + 1 + w->code[k].passed == w->count)
            w->code[k].passed = SLM_RT_IMAGE_NO_ANSWER;
}

/* The guard judges the latest answer, whose features are still in memory. */
static slimelm_status add_guard(writer *w, slm_ctx *ctx)
{
    const slm_program *p = w->p;
    const slm_routine *guard = p->routines, *end = guard + p->routine_count;
    while (guard < end && (strncmp(guard->name, "unfamiliar", strlen("unfamiliar")) != 0 ||
                           guard->parameters[0] != p->source))
        guard++;
    if (guard == end)
        return SLIMELM_OK;
    w->encoded = true;
    w->bound[index_of(w, p->source)] = SLM_ALL(p->stream.source);
    SLM_TRY(add_routine(w, SLM_RT_IMAGE_UNFAMILIAR, guard, ctx));
    w->bound[index_of(w, p->source)] = SLM_ALL(NULL);
    w->encoded = false;
    return SLIMELM_OK;
}

static slimelm_status add_code(writer *w, slm_ctx *ctx)
{
    const slm_program *p = w->p;
    SLM_TRY(add_routine(w, SLM_RT_IMAGE_STEP, p->stream.push ? p->stream.push : p->predict_q, ctx));
    mark_waiting(w);
    SLM_TRY(add_guard(w, ctx));
    SLM_TRY(add_routine(w, SLM_RT_IMAGE_RESET, p->stream.reset, ctx));
    w->frame = LEARNING;
    SLM_TRY(add_routine(w, SLM_RT_IMAGE_LEARNER_RESET, slm_routine_named(p, "learner_reset"), ctx));
    SLM_TRY(add_routine(w, SLM_RT_IMAGE_LEARN, slm_routine_named(p, "learn"), ctx));
    SLM_TRY(
        add_routine(w, SLM_RT_IMAGE_LEARNER_PREDICT, slm_routine_named(p, "learner_predict"), ctx));
    if (slm_routine_named(p, "learn"))
        SLM_TRY(add_routine(w, SLM_RT_IMAGE_SUMMARY, p->stream.summary, ctx));
    add(w, (entry){.mark = SLM_RT_IMAGE_END});
    return SLIMELM_OK;
}

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* State and constants are the same in every frame. */
static long *offset_of(writer *w, frame f, const slm_array *a)
{
    return &w->offset[a->kind == SLM_STATE || a->kind == SLM_CONSTANT ? STEPPING : f]
                     [index_of(w, a)];
}

/* Puts an array at the `end` of memory or of the image, unless it has a place. */
static void place(writer *w, frame f, const slm_array *a, size_t *end)
{
    if (*offset_of(w, f, a) != UNPLACED)
        return;
    *end = round_up(*end, slm_type_bytes(w->p, a->type));
    *offset_of(w, f, a) = (long)*end;
    *end += slm_array_bytes(w->p, a);
}

/* Memory starts as device/image/format.h says. Truths and the learner's outputs borrow the place of
 * the outputs. */
static void place_ports(writer *w)
{
    const slm_program *p = w->p;
    const slm_routine *learn = slm_routine_named(p, "learn");
    const slm_array *in = p->stream.push ? p->stream.push->parameters[1] : p->in_q;
    place(w, STEPPING, in, &w->memory);
    w->memory = sizeof(int32_t) * in->count;
    place(w, STEPPING, p->out_q, &w->memory);
    w->header.inputs = (uint16_t)in->count;
    w->header.outputs = (uint16_t)p->outputs;
    if (!learn)
        return;
    *offset_of(w, LEARNING, learn->parameters[2]) = *offset_of(w, LEARNING, p->out) =
        *offset_of(w, STEPPING, p->out_q);
    place(w, LEARNING, p->in, &w->memory);
    for (const slm_array *a = p->arrays; a < p->arrays + p->array_count; a++)
        if (a->record == learn->parameters[0])
            place(w, LEARNING, a, &w->memory);
    w->header.raw = (uint16_t)p->in->count;
    w->header.learner = (uint16_t)(learn->parameters[0]->count / sizeof(int32_t));
}

/* Places the constants, or the other arrays, that the code names. The widest come first, so that
 * none needs padding. */
static void place_arrays(writer *w, bool constant, size_t *end)
{
    for (size_t size = sizeof(int32_t); size > 0; size /= 2)
        for (const entry *e = w->code; e < w->code + w->count; e++)
            for (size_t k = 0; k <= SLM_MAX_OPERANDS; k++) {
                const slm_array *a = k < SLM_MAX_OPERANDS ? e->arguments[k].array : e->target.array;
                if (a && (a->kind == SLM_CONSTANT) == constant &&
                    slm_type_bytes(w->p, a->type) == size)
                    place(w, e->frame, a, end);
            }
    *end = round_up(*end, sizeof(int32_t));
}

static void put(slm_text *out, uint32_t value, size_t bytes)
{
    for (size_t k = 0; k < bytes; k++)
        slm_text_append(out, &(uint8_t){(uint8_t)(value >> 8 * k)}, 1);
}

/* An absent array that the operation must have is one of no length, which may lie anywhere. */
static uint32_t word_of(writer *w, frame f, slm_argument a, bool optional)
{
    if (!a.array)
        return !a.pointer ? (uint32_t)a.number : optional ? SLM_RT_IMAGE_NO_ARRAY : 0;
    return (uint32_t)(*offset_of(w, f, a.array) +
                      a.number * (long)slm_type_bytes(w->p, a.array->type));
}

static slimelm_status write_call(writer *w, const entry *e, slm_text *out, slm_ctx *ctx)
{
    unsigned variant = (w->p->precision == SLM_INT16 ? SLM_RT_IMAGE_INT16 : 0) |
                       (slm_type_bytes(w->p, SLM_C_INDEX) > 1 ? SLM_RT_IMAGE_LONG_INDEXES : 0);
    slm_image_rule rule;
    if (!slm_image_rule_of(e->op->name, variant & slm_image_variants(e->op->name), &rule))
        return cannot_hold(ctx, "the operation", e->op->name);
    unsigned more = slm_rt_image_use_words(e->use);
    unsigned words = (rule.bytes[SLM_RT_RULE_FORM] & SLM_RT_IMAGE_WORDS) + more;
    put(out, (unsigned)e->op->number << 8 | rule.variant | e->use | words, 2);
    for (int k = 0; k < e->op->operand_count; k++) {
        slm_argument a = e->arguments[k];
        bool is_long = rule.bytes[SLM_RT_RULE_KINDS + k] == SLM_RT_KIND_LONG;
        if (!a.pointer && !is_long && (a.number < 0 || a.number > INT16_MAX))
            return cannot_hold(ctx, "so large a call of", e->op->name);
        put(out, word_of(w, e->frame, a, e->op->operands[k].optional), is_long ? 4 : 2);
    }
    if (more > 0)
        put(out, word_of(w, e->frame, e->target, false), 2);
    if (more > 1)
        put(out, (uint32_t)e->passed, 2);
    return SLIMELM_OK;
}

/* The header is left as zeros. */
static slimelm_status write_code(writer *w, slm_text *out, slm_ctx *ctx)
{
    slm_text_append(out, &(slm_rt_image_header){0}, sizeof w->header);
    for (const entry *e = w->code; e < w->code + w->count; e++)
        if (e->op)
            SLM_TRY(write_call(w, e, out, ctx));
        else
            put(out, e->mark, 2);
    return out->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

static void write_constants(writer *w, uint8_t *image)
{
    for (const slm_array *a = w->p->arrays; a < w->p->arrays + w->p->array_count; a++) {
        if (a->kind != SLM_CONSTANT || *offset_of(w, STEPPING, a) == UNPLACED)
            continue;
        uint8_t *next = image + *offset_of(w, STEPPING, a);
        size_t bytes = slm_type_bytes(w->p, a->type);
        for (size_t k = 0; k < a->count; k++) {
            uint32_t bits;
            memcpy(&bits, &(float){(float)a->values[k]}, sizeof bits);
            if (a->type != SLM_C_FLOAT)
                bits = (uint32_t)(int64_t)a->values[k];
            for (size_t b = 0; b < bytes; b++)
                *next++ = (uint8_t)(bits >> 8 * b);
        }
    }
}

static void write_header(writer *w, uint8_t *image)
{
    slm_rt_image_header *header = &w->header;
    header->magic = SLM_RT_IMAGE_MAGIC;
    header->version = SLIMELM_IMAGE_VERSION;
    header->flags = (w->p->stream.push ? SLM_RT_IMAGE_OF_SAMPLES : 0) |
                    (w->p->precision == SLM_INT16 ? SLM_RT_IMAGE_OF_INT16 : 0);
    header->size = (uint16_t)w->size;
    header->interface = slm_interface_hash(w->p);
    header->memory = (uint16_t)w->memory;
    header->faults = faults_of(w->p) ? (uint16_t)*offset_of(w, STEPPING, faults_of(w->p)) : 0;
    memcpy(image, header, sizeof *header);
    header->checksum = slm_rt_image_checksum(image, w->size);
    memcpy(image, header, sizeof *header);
}

slimelm_status slm_image_write(const slm_program *p, slm_text *out, slm_image_facts *facts,
                               slm_ctx *ctx)
{
    SLM_ASSERT(slm_is_integer(p->precision) && !p->speed);
    SLM_ARENA(arena);
    SLM_TEXT(code);
    writer *w;
    SLM_NEW(ctx, &arena, w, 1);
    w->p = p;
    for (size_t k = 0; k < SLM_MAX_ARRAYS; k++)
        w->offset[STEPPING][k] = w->offset[LEARNING][k] = UNPLACED;
    SLM_TRY(add_code(w, ctx));
    place_ports(w);
    place_arrays(w, false, &w->memory);
    SLM_TRY(write_code(w, &code, ctx)); /* for its length, since the constants follow it */
    w->size = code.length;
    place_arrays(w, true, &w->size);
    if (w->size > MOST_BYTES || w->memory > MOST_BYTES)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "the image would take %zu bytes%s, and the limit is %d; train a smaller "
                        "model, or export it as C",
                        slm_max(w->size, w->memory), w->size < w->memory ? " of memory" : "",
                        MOST_BYTES);
    code.length = 0;
    SLM_TRY(write_code(w, &code, ctx));
    uint8_t *image;
    SLM_NEW(ctx, &arena, image, w->size);
    memcpy(image, code.data, code.length);
    write_constants(w, image);
    write_header(w, image);
    slimelm_status status = slm_image_read(image, w->size, facts, ctx);
    if (status == SLIMELM_EMODEL)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "the model is past the limits within which a device can verify an image; "
                        "export it as C");
    SLM_TRY(status);
    slm_text_append(out, image, w->size);
    return out->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}
