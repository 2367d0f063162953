/* A model as a device holds it: arrays, and routines that are lists of calls into src/device.
 * The C exporter prints a program and machine.h runs it, so neither knows any arithmetic. */
#ifndef SLM_COMPILE_PROGRAM_H
#define SLM_COMPILE_PROGRAM_H

#include "base/text.h"
#include "compile/cost.h"
#include "device/table.h"
#include "model/ranges.h"

typedef enum {
    SLM_C_DOUBLE,
    SLM_C_FLOAT,
    SLM_C_INT32,
    SLM_C_UINT32,
    SLM_C_INT16,
    SLM_C_UINT16,
    SLM_C_INT8,
    SLM_C_UINT8,
    SLM_C_INDEX, /* slm_rt_index */
    SLM_C_TYPES
} slm_c_type;

/* Constants, or a buffer if there are no values. A double holds every type exactly. */
typedef struct {
    const char *name, *meaning;
    slm_c_type type;
    size_t count;
    double *values;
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

enum { SLM_MAX_ARRAYS = 128, SLM_MAX_ROUTINES = 16, SLM_MAX_STEPS = 24, SLM_MAX_PARAMETERS = 4 };

/* A call of a runtime function, or of an earlier routine. */
typedef struct {
    const slm_rt_function *function;
    const struct slm_routine *routine;
    slm_argument arguments[SLM_RT_MAX_ARGUMENTS];
    size_t items, terms; /* the turns of its outer and inner loops, for compile/cost.h */
    slm_cost cost;       /* instead, for a function that compile/cost.h does not list */
} slm_step;

/* A function of the export: PREFIX_name if it has a `doc`, and otherwise private. Its first
 * parameter is read and the others are written. The other buffers that its steps name are local to
 * it. It returns the result of the last step that has one. */
typedef struct slm_routine {
    const char *name, *doc;
    const slm_array *parameters[SLM_MAX_PARAMETERS];
    bool returns_zero;    /* if no step has a result */
    bool returns_nothing; /* even if one has */
    size_t step_count;
    slm_step steps[SLM_MAX_STEPS];
} slm_routine;

/* C that a stage writes itself, for what holds state. In it slm_rt_x is a name from the runtime or
 * a private routine, slm_rt_data.x an array of constants, and slm_public_x or SLM_PUBLIC_X what
 * firmware calls PREFIX_x. A function starts with SLM_LINKAGE. */
typedef struct {
    slm_text macros;       /* for the header, and part of what PREFIX_INTERFACE stands for */
    slm_text declarations; /* other macros, types and prototypes, for the header */
    slm_text definitions;
    slm_cost cost; /* what they add to a call of any routine */
    size_t stack;  /* bytes that these add to the deepest call */
    size_t state;  /* bytes that the caller must keep */
} slm_own_code;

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
    const slm_step *call;
} slm_weighted_sums;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    const slimelm_model *model; /* borrowed */
    int precision;
    slm_board board;
    bool speed;           /* --optimise speed */
    bool straight;        /* and it is small enough for straight code */
    bool features_shared; /* a stage other than the nodes reads them */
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

    /* What firmware sets: the model's inputs, or a window's channels. */
    size_t port_count;
    const slm_input *ports;
    const slm_scale *port_scales; /* with integers */

    /* Buffers. With integers, x and h have 16 bits, and the others that end in _q have 32. */
    slm_array *in, *out, *in_q, *out_q; /* what firmware passes */
    slm_array *inputs;                  /* what the encoder reads: in or in_q, but for a window */
    slm_array *x, *h;                   /* features, and the nodes' outputs; NULL for no nodes */
    slm_array *scores;                  /* out or out_q itself, for a linear head */

    /* Routines, for other stages to call. */
    slm_routine *to_fixed; /* (in, in_q), with integers */
    slm_routine *front;    /* (in or in_q, inputs), with a window */
    slm_routine *hidden;   /* (inputs, x, h) */
    slm_routine *score;    /* (in or in_q, scores) */
    slm_routine *predict, *predict_q, *classify_q;
    slm_routine *unfamiliar; /* (in), with a guard beside the model */

    /* With integers: feature f is (real - shift[f]) gain[f], and node j is real x node_gain[j]. */
    const slm_scale *kept_scales; /* from --like: the inputs', and then the targets' */
    slm_scale *input_scales, *target_scales;
    double *shift, *gain, *node_gain;

    slm_own_code own;
    size_t array_count, routine_count;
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

/* These cannot fail: a full table, an unknown function or wrong arguments set `fault`. */
slm_array *slm_buffer(slm_program *program, const char *name, slm_c_type type, size_t count);
slm_routine *slm_routine_add(slm_program *program, slm_routine routine);
/* It does nothing if `called` is NULL or has no steps. */
void slm_call_routine(slm_program *program, slm_routine *caller, const slm_routine *called);
slm_step *slm_call_function(slm_program *program, slm_routine *caller, const char *function,
                            const slm_argument *arguments, size_t count);

/* Adds a call of slm_rt_FUNCTION, and gives the step. */
#define SLM_CALL(program, caller, function, ...)                                                   \
    slm_call_function(program, caller, function, (slm_argument[]){__VA_ARGS__},                    \
                      SLM_LENGTH(((slm_argument[]){__VA_ARGS__})))

/* Calls the function or its integer twin, which alone takes the last argument. */
#define SLM_CALL_TWIN(program, caller, function, ...)                                              \
    slm_call_function(program, caller, slm_twin(program, function), (slm_argument[]){__VA_ARGS__}, \
                      SLM_LENGTH(((slm_argument[]){__VA_ARGS__})) -                                \
                          !slm_is_integer((program)->precision))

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

/* The name of a function's integer twin, if the program has integers. */
const char *slm_twin(const slm_program *program, const char *function);

/* Says how often a step's loops turn. */
static inline void slm_loops(slm_step *step, size_t items, size_t terms)
{
    step->items = items;
    step->terms = terms;
}

/* NULL if there is none. */
const slm_array *slm_array_named(const slm_program *program, const char *name);

/* The type that the device has for SLM_C_INDEX, or `type` itself. */
slm_c_type slm_device_type(const slm_program *program, slm_c_type type);
size_t slm_type_bytes(const slm_program *program, slm_c_type type);
size_t slm_array_bytes(const slm_program *program, const slm_array *array);

/* The buffers that are local to a routine, in `locals`. Returns how many. */
size_t slm_routine_locals(const slm_routine *routine, const slm_array *locals[SLM_MAX_ARRAYS]);
size_t slm_routine_buffer_bytes(const slm_program *program, const slm_routine *routine);

/* The step whose result a routine returns, or NULL; and whether it returns anything. */
const slm_step *slm_routine_result(const slm_routine *routine);
bool slm_routine_returns(const slm_routine *routine);

/* The constants that grow with the number of nodes. */
size_t slm_node_bytes(const slm_program *program);

/* The size of the constant data, and a bound on the stack that any routine takes. */
size_t slm_program_bytes(const slm_program *program);
size_t slm_program_stack(const slm_program *program);

#endif
