/* A model as a device holds it: arrays, and routines that are lists of calls of the operations in
 * device/ops.def. The C exporter prints a program and machine.h runs it, so neither knows any
 * arithmetic. */
#ifndef SLM_COMPILE_PROGRAM_H
#define SLM_COMPILE_PROGRAM_H

#include "base/text.h"
#include "compile/cost.h"
#include "device/table.h"
#include "model/ranges.h"

typedef enum {
    SLM_CONSTANT,
    SLM_SCRATCH, /* lasts while a routine runs */
    SLM_PORT,    /* what firmware passes; scratch in a routine that does not take it */
    SLM_RECORD,  /* the struct PREFIX_name, which firmware keeps between calls, */
    SLM_STATE    /* and an array in one */
} slm_array_kind;

typedef struct slm_array {
    slm_array_kind kind;
    const char *name, *meaning;
    slm_c_type type;
    size_t count;                   /* of a record, its bytes */
    double *values;                 /* of a constant. A double holds every type exactly */
    const struct slm_array *record; /* of state */
    bool zeroed;                    /* as scratch, it starts as zeros */
} slm_array;

/* An array from `number` on, which may be NULL; or, if it is no pointer, the number itself. */
typedef struct {
    const slm_array *array;
    int32_t number;
    bool pointer;
} slm_argument;

#define SLM_AT(array, offset) ((slm_argument){array, (int32_t)(offset), true})
#define SLM_ALL(array) SLM_AT(array, 0)
#define SLM_INT(number) ((slm_argument){NULL, (int32_t)(number), false})

enum {
    SLM_MAX_ARRAYS = 160,
    SLM_MAX_ROUTINES = 32,
    SLM_MAX_CALLS = 24,
    SLM_MAX_PARAMETERS = 4,
    SLM_MAX_EXTRAS = 4,
    SLM_MAX_MACROS = 24
};

/* One statement of a routine: a call of an operation, or of another routine. */
typedef struct {
    const slm_operation *op;
    const struct slm_routine *routine;
    size_t argument_count;
    slm_argument arguments[SLM_MAX_OPERANDS];
    size_t times;      /* if it is repeated */
    slm_argument into; /* an int32 that takes its result */

    /* The conditional return: if a required call gives 0, its caller returns `otherwise`, or what
     * `instead` does with the caller's own parameters. */
    bool required;
    int otherwise;
    const struct slm_routine *instead;
    double passes;       /* the share of the calls that go on, for the estimate */
    double passes_still; /* the same while a stream's gate is shut */

    /* For the estimate, in a mean call: the turns of the operation's outer and inner loops, and any
     * work that has a row of prices.def to itself. */
    size_t items, terms;
    slm_work extra[SLM_MAX_EXTRAS];
    double peak; /* how many times that extra work the dearest call has; 0 for 1 */
    bool alone;  /* a push that does that work goes no further, and does no other such work */
} slm_statement;

/* A function of the export: PREFIX_name if it has a `doc`, and otherwise private. What its calls
 * name is local to it, but for constants and its parameters. It returns the result of the last call
 * that has one, and is neither required nor stored. In a `doc`, slm_public_x or SLM_PUBLIC_X is
 * what firmware calls PREFIX_x. */
typedef struct slm_routine {
    const char *name, *doc;
    const slm_array *parameters[SLM_MAX_PARAMETERS];
    bool returns_zero;      /* if no call has a result */
    bool returns_nothing;   /* even if one has */
    const slm_array *gives; /* one number of its record's state, which it returns with no call */
    bool apart;             /* never inlined, so that its locals take stack only while it runs */
    size_t frame; /* bytes of stack that it takes beyond its locals and the usual frames */
    size_t call_count;
    slm_statement calls[SLM_MAX_CALLS];
} slm_routine;

/* A number that firmware knows as PREFIX_name. */
typedef struct {
    const char *name, *meaning;
    slm_c_type type;
    double value;
} slm_macro;

/* What a model with a front has, for firmware that gives one sample at a time. See stream.h. */
typedef struct {
    slm_array *record;               /* PREFIX_stream */
    slm_routine *reset, *push;       /* (record) and (record, sample, out or out_q) */
    const slm_routine *answer;       /* (source, out or out_q), which `push` calls */
    slm_routine *scale;              /* from `raw` to 16 bits */
    const slm_array *raw, *scaled;   /* a sample in raw units, and in 16 bits for the front */
    const slm_array *scaling, *rest; /* constants of each channel */

    /* The front sets these. */
    const slm_array *source; /* the state that `push` gives the model as its source */
    /* (record, in), if `in` is not samples but what this routine copies from a stream */
    slm_routine *summary;
    const char *signature;  /* what PREFIX_INTERFACE stands for, besides the ports */
    const slm_array *whole; /* what a routine that takes a whole window holds, in place of state */

    bool tested; /* the self-test holds a second stream */

    /* With events. The rest is only for a front that paces its work. */
    const slm_array *detector; /* state */
    const slm_array *gate;     /* the step of each channel that opens it */
    double awake;              /* the share of the time for which it is open */
    size_t delay;              /* pushes from a window's end to its answer */
} slm_stream;

/* How inputs become features, in the order that a program holds them. */
typedef enum {
    SLM_PLAIN_NUMBERS,
    SLM_LOGARITHMS,
    SLM_CODES,
    SLM_CATEGORIES,
    SLM_TRANSFORMS
} slm_transform;

typedef struct {
    size_t first, count;
} slm_run;

/* Weighted sums of `from`, into `to`. With integers, each has a byte in `step` for its scale. */
typedef struct {
    size_t rows, columns;
    double *weights; /* row by row, zeros included */
    slm_array *bias, *step;
    const slm_array *from, *to;
    const slm_statement *call;
} slm_weighted_sums;

/* Zero is empty. */
typedef struct slm_program {
    slm_arena memory;
    const slimelm_model *model;     /* borrowed, */
    const slimelm_options *options; /* and so are these */
    int precision;
    slm_board board;
    bool speed;           /* --optimise speed */
    bool straight;        /* and it is small enough for straight code */
    bool features_shared; /* a stage other than the nodes reads them */
    bool short_inputs;    /* the front gives whole numbers of 16 bits, and none is missing */
    size_t outputs;

    /* The same function as the model's, with the features sorted by transform and the nodes by
     * kind. Those that start from a weighted sum come first. */
    size_t *input;   /* the model's input for each of those that are read */
    size_t *feature; /* its feature for each of these */
    size_t *node;    /* and its node */
    slm_run inputs_of[SLM_TRANSFORMS], nodes_of[SLM_NODE_KINDS];
    slm_layer layer;
    slm_head head;
    slm_weighted_sums node_sums, score_sums;

    /* What firmware sets: the model's inputs, or a front's channels. */
    size_t port_count;
    const slm_input *ports;
    const slm_scale *port_scales; /* with integers */

    /* Buffers. With integers, x and h have 16 bits, and the others that end in _q have 32. */
    slm_array *in, *out, *in_q, *out_q; /* what firmware passes */
    slm_array *source;                  /* what the model reads: in, in_q, or a front's array */
    slm_array *inputs;                  /* what the encoder reads: the source, or its features */
    slm_array *x, *h;                   /* features, and the nodes' outputs; NULL for no nodes */
    slm_array *scores;                  /* out or out_q itself, for a linear head */

    /* Routines, for other stages to call. */
    slm_routine *to_fixed; /* (in, source), unless they are the same */
    slm_routine *front;    /* (source, inputs), likewise */
    slm_routine *hidden;   /* (inputs, x, h) */
    slm_routine *score;    /* (source, scores) */
    slm_routine *predict, *predict_q, *classify_q;
    slm_stream stream;

    /* With integers: feature f is (real - shift[f]) gain[f], and node j is real x node_gain[j]. */
    const slm_scale *kept_scales; /* from --like: the inputs', and then the targets' */
    slm_scale *input_scales, *target_scales;
    double *shift, *gain, *node_gain;

    size_t array_count, routine_count, macro_count;
    slm_macro macros[SLM_MAX_MACROS];
    slm_array *arrays;
    slm_routine *routines;
    const char *fault; /* the name of what could not be added */
} slm_program;

slimelm_status slm_program_start(slm_program *program, slm_ctx *ctx);
void slm_program_free(slm_program *program);

/* Adds `count` constants, all 0, or gives NULL if `count` is 0. Names are not copied. */
slimelm_status slm_constants(slm_program *program, const char *name, const char *meaning,
                             slm_c_type type, size_t count, slm_array **out, slm_ctx *ctx);

/* The same, filled from `values`. */
slimelm_status slm_constants_from(slm_program *program, const char *name, const char *meaning,
                                  slm_c_type type, const double *values, size_t count,
                                  slm_array **out, slm_ctx *ctx);

/* Two arguments with which to read `from` at some positions: the array, and the positions, which
 * are left out if they are neighbours. */
slimelm_status slm_positions(slm_program *program, const char *name, const slm_array *from,
                             const size_t *positions, size_t count, slm_argument out[2],
                             slm_ctx *ctx);

/* These cannot fail: a full table, an unknown operation or unfit arguments set `fault`. */
slm_array *slm_buffer(slm_program *program, const char *name, slm_c_type type, size_t count);
slm_array *slm_port(slm_program *program, const char *name, const char *meaning, slm_c_type type,
                    size_t count);
slm_array *slm_record(slm_program *program, const char *name, const char *meaning);
const slm_array *slm_state(slm_program *program, slm_array *record, const char *name,
                           slm_c_type type, size_t count);
void slm_define(slm_program *program, slm_macro macro);
slm_routine *slm_routine_add(slm_program *program, slm_routine routine);
/* A last argument that the operation does not take is left out, so that twins can share a call. */
slm_statement *slm_call_op(slm_program *program, slm_routine *caller, const char *op,
                           const slm_argument *arguments, size_t count);
/* Passes the arrays that are its parameters, but `first` for the first unless that is NULL. */
slm_statement *slm_call_on(slm_program *program, slm_routine *caller, const slm_routine *called,
                           const slm_array *first);
/* The same with no `first`. It does nothing if `called` is NULL or has no calls. */
void slm_call_routine(slm_program *program, slm_routine *caller, const slm_routine *called);

static inline slm_argument slm_array_argument(const slm_array *array)
{
    return SLM_ALL(array);
}

static inline slm_argument slm_number_argument(double number)
{
    return SLM_INT(number);
}

static inline slm_argument slm_same_argument(slm_argument argument)
{
    return argument;
}

#define SLM_ARGUMENT(k, x)                                                                         \
    _Generic((x), slm_argument: slm_same_argument, slm_array *: slm_array_argument, const slm_array *: slm_array_argument, default: slm_number_argument)(x)

/* Adds a call of an operation, and gives it. Each argument is an array, SLM_AT or a number. */
#define SLM_CALL(program, caller, op, ...)                                                         \
    slm_call_op(program, caller, op, (slm_argument[]){SLM_EACH(SLM_ARGUMENT, __VA_ARGS__)},        \
                SLM_COUNT(__VA_ARGS__))

/* Makes the caller return `otherwise` if the call gives 0. */
static inline slm_statement *slm_require(slm_statement *call, int otherwise)
{
    call->required = true;
    call->otherwise = otherwise;
    call->passes = 1;
    return call;
}

static inline bool slm_is_integer(int precision)
{
    return precision == SLM_INT16 || precision == SLM_INT8;
}

static inline slm_c_type slm_real_type(const slm_program *program)
{
    return program->precision == SLM_DOUBLE ? SLM_C_DOUBLE : SLM_C_FLOAT;
}

static inline slm_c_type slm_weight_type(const slm_program *program)
{
    return program->precision == SLM_INT8    ? SLM_C_INT8
           : program->precision == SLM_INT16 ? SLM_C_INT16
                                             : slm_real_type(program);
}

/* The k-th of the inputs that have a transform. */
static inline const slm_input *slm_input_of(const slm_program *program, slm_transform transform,
                                            size_t k)
{
    return &program->model->encoder.inputs[program->input[program->inputs_of[transform].first + k]];
}

static inline size_t slm_number_count(const slm_program *program)
{
    return program->inputs_of[SLM_PLAIN_NUMBERS].count + program->inputs_of[SLM_LOGARITHMS].count;
}

/* These are NULL for what is no scaled integer. */
static inline const slm_scale *slm_port_scale(const slm_program *p, size_t i)
{
    return p->port_scales && p->ports[i].kind == SLM_INPUT_NUMBER ? &p->port_scales[i] : NULL;
}

static inline const slm_scale *slm_output_scale(const slm_program *p, size_t k)
{
    return p->target_scales ? &p->target_scales[k] : NULL;
}

/* The name of an operation's integer twin, if the program has integers. */
const char *slm_twin(const slm_program *program, const char *op);

/* Says how often a call's loops turn, where ops.def cannot. */
static inline void slm_loops(slm_statement *call, size_t items, size_t terms)
{
    call->items = items;
    call->terms = terms;
}

/* Adds to the call's extra work of that name. Its code is counted once. */
void slm_add_extra(slm_statement *call, slm_work work);

/* A constant, and the last routine of a name; or NULL. */
const slm_array *slm_array_named(const slm_program *program, const char *name);
const slm_routine *slm_routine_named(const slm_program *program, const char *name);

/* The type that the device has for SLM_C_INDEX, or `type` itself. */
slm_c_type slm_device_type(const slm_program *program, slm_c_type type);
size_t slm_type_bytes(const slm_program *program, slm_c_type type);
size_t slm_array_bytes(const slm_program *program, const slm_array *array);

/* The arrays and records that are local to a routine, in `locals`. Returns how many. */
size_t slm_routine_locals(const slm_routine *routine, const slm_array *locals[SLM_MAX_ARRAYS]);

/* Whether a routine names an array or any part of a record; with `to_write`, so as to write there.
 */
bool slm_routine_uses(const slm_routine *routine, const slm_array *array, bool to_write);

/* Whether a call reads or writes the nodes' outputs, where those are not just the features. */
bool slm_call_names_nodes(const slm_program *program, const slm_statement *call);

/* The call whose result a routine returns, or NULL; and whether it returns anything. */
const slm_statement *slm_routine_result(const slm_routine *routine);
bool slm_routine_returns(const slm_routine *routine);
bool slm_call_returns(const slm_statement *call);

/* The size of the constant data, and a bound on the stack that any routine takes. */
size_t slm_program_bytes(const slm_program *program);
size_t slm_program_stack(const slm_program *program);

/* The records that firmware keeps; and those with the stack, for the routine that needs most. */
size_t slm_state_bytes(const slm_program *program);
size_t slm_program_ram(const slm_program *program);

/* An Uno has this much RAM, and this much flash beside its bootloader. */
enum { SLM_UNO_RAM = 2048, SLM_UNO_FLASH = 32256 };

/* By the --max-ram of the export or else of training, or else by the board; or SIZE_MAX. */
size_t slm_ram_allowed(const slm_program *program);

/* FNV-1a, of a string and its NUL. Start from SLM_HASH_START. */
#define SLM_HASH_START 0x811c9dc5U
uint32_t slm_c_hash(uint32_t hash, const char *string);

/* PREFIX_INTERFACE. Firmware asserts it, so the same interface must give it in every release. */
uint32_t slm_interface_hash(const slm_program *program);

/* Of `options`, it reads those that shape an export. */
slimelm_status slm_lower(const slimelm_model *model, int precision, const slimelm_options *options,
                         slm_program *out, slm_ctx *ctx);

#endif
