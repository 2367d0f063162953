/* A model lowered to what exported code holds: constant arrays, and the few numbers that shape its
 * loops. The emitter prints a program and the simulations run it, so both see the same constants.
 */
#ifndef SLM_EXPORT_PROGRAM_H
#define SLM_EXPORT_PROGRAM_H

#include "core/options.h"
#include "model/model.h"

typedef enum {
    SLM_C_DOUBLE,
    SLM_C_FLOAT,
    SLM_C_INT32,
    SLM_C_INT16,
    SLM_C_UINT16,
    SLM_C_INT8,
    SLM_C_UINT8,
    SLM_C_TYPES
} slm_c_type; /* widest first, the order that needs no padding */

extern const size_t slm_c_sizes[SLM_C_TYPES];

typedef enum {
#define ARRAY(id, name, meaning) SLM_ARRAY_##id,
#include "export/arrays.def"
#undef ARRAY
    SLM_ARRAYS
} slm_array_id;

/* An array that the program does not need has no values. A double holds every type exactly. */
typedef struct {
    slm_c_type type;
    size_t count;
    size_t columns; /* of a matrix, row by row; 0 for a vector */
    double *values;
} slm_array;

#define SLM_VALUES(program, id) ((program)->arrays[SLM_ARRAY_##id].values)

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    const slimelm_model *model; /* borrowed */
    int precision;
    size_t numbers, categories; /* the inputs of each kind that are read */
    size_t outputs;

    /* The same function as the model's, with nodes sorted by kind. For integers, sigmoids are
     * rewritten as tanh. Nodes of kind k are first[k] to first[k + 1] - 1. */
    slm_layer layer;
    slm_head head;
    size_t first[SLM_NODE_KINDS + 1];

    slm_array arrays[SLM_ARRAYS];

    /* Integers only: see export/fixed.h. */
    int32_t category_unit; /* the feature value of a category that is present */
    int32_t centre_unit;   /* the feature value of one step of a Gaussian's centre */
    int distance_shift;
} slm_program;

slimelm_status slm_program_create(const slimelm_model *model, int precision, slm_program *out,
                                  slm_ctx *ctx);
void slm_program_free(slm_program *program);

static inline bool slm_is_integer(int precision)
{
    return precision == SLM_INT16 || precision == SLM_INT8;
}

static inline bool slm_program_has(const slm_program *program, slm_node_kind kind)
{
    return program->first[kind + 1] > program->first[kind];
}

/* The feature that a node of kind SLM_NODE_INPUT passes on. */
static inline size_t slm_program_pick(const slm_program *program, size_t node)
{
    size_t k = node - program->first[SLM_NODE_INPUT];
    return SLM_VALUES(program, PICK) ? (size_t)SLM_VALUES(program, PICK)[k] : k;
}

/* The size of the constant data, and a bound on the stack that a prediction takes. */
size_t slm_program_bytes(const slm_program *program);
size_t slm_program_stack(const slm_program *program);

/* What the exported PREFIX_predict gives, with arguments as for slm_predict_raw. Integer programs
 * agree with compiled code to the bit; the others, to the rounding of the target's exp and log. */
slimelm_status slm_program_run(const slm_program *program, const double *raw, size_t rows,
                               double *out, slm_ctx *ctx);

/* For the steps that build a program. */

/* Adds an array of zeros, unless `count` is 0. */
slimelm_status slm_program_add(slm_program *program, slm_array_id id, slm_c_type type, size_t count,
                               size_t columns, slm_ctx *ctx);

/* Adds the head's array from `weights` (scores x nodes), without the pruned ones if that is
 * smaller. */
slimelm_status slm_program_add_head(slm_program *program, slm_c_type type, const double *weights,
                                    slm_ctx *ctx);

/* The slot of the category at `index` for an input whose slots start at `slots`, or -1. */
static inline int slm_program_slot(const double *slots, double levels, double index)
{
    return index >= 0 && index < levels ? (int)slots[(size_t)index] : -1;
}

#endif
