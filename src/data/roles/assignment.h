/* What the columns of a table are for, and what each task asks of them. */
#ifndef SLM_DATA_ROLES_ASSIGNMENT_H
#define SLM_DATA_ROLES_ASSIGNMENT_H

#include "base/options.h"
#include "data/encoded.h"
#include "data/roles/error_codes.h"

typedef struct {
    bool one_label; /* its target is a single column of labels */
    /* It learns from normal rows alone, which a target only picks out, and answers with one score
     * for how strange a row is. So what is rare in a column is its signal, and is kept. */
    bool detects;
    bool at_end;      /* a window has the target of its last sample, and not of its middle one */
    const char *loss; /* the key of the loss that training states */
} slm_task_facts;

/* A task that is still to be guessed has none of these. */
const slm_task_facts *slm_task_kind(slm_task task);

typedef enum { SLM_INPUT_NUMBER, SLM_INPUT_CATEGORY } slm_input_kind;

typedef struct {
    char *name;
    slm_error_codes codes;
} slm_coded_column;

/* What each column of a table is for, settled once so that every fold agrees. Zero is empty. */
typedef struct {
    slm_arena memory;
    slm_task task;
    size_t input_count, target_count;
    size_t *inputs, *targets; /* column numbers */
    slm_input_kind *kinds;    /* of each input */
    uint8_t *marks;           /* for each column, the SLM_ROLE_ flags that the options give it */
    size_t weights, group;    /* column numbers, or SLM_NO_COLUMN */
    slm_rows rows;            /* those with every target present and a weight above 0 */
    size_t class_count;       /* of a classification */
    char **classes;
    const char *background;   /* one of `classes` if the others are events, and otherwise NULL */
    char *normal;             /* as in the encoder; `rows` are then those with that label */
    slm_layout layout;        /* but for a `group` column, which overrides its kind */
    const slm_origin *origin; /* for each row of the table, if it has more than its place */
    size_t coded_count;
    slm_coded_column *coded; /* the columns that have error codes */
    slimelm_table *windows;  /* owned: the table that these are for, if it was cut from samples */
} slm_roles;

/* The error codes that the roles found in the column of this name. */
slm_error_codes slm_roles_codes(const slm_roles *roles, const char *name);

#endif
