/* A training method: an slm_method in the folder of its family, and a row in train/methods.c. It
 * sees encoded rows and a pool of nodes, and knows nothing of files, names or the command line. */
#ifndef SLM_FIT_METHODS_METHOD_H
#define SLM_FIT_METHODS_METHOD_H

#include "base/options.h"
#include "model/model.h"
#include "stage/nodes/draw.h"

#define SLM_ANY_SIZE SIZE_MAX

/* One fit. A search, such as for a size that fits a budget, varies this and never the options. */
typedef struct {
    const struct slm_method *method;
    const slimelm_options *options; /* a spec's, so with the method's defaults */
    const slm_data *data;
    slm_pool_plan plan;
    size_t keep;   /* the most nodes to keep, or SLM_ANY_SIZE for the method to choose */
    double lambda; /* for a method that tries several */
    /* Drawn by slm_fit, or NULL for a method that draws its own. May have no nodes. */
    const slm_layer *pool;

    /* What surrounds the nodes and head in an export. Only a budget or a stage's search reads it.
     */
    const struct slm_examples *examples;
    const struct slm_interface *like; /* or NULL */
    int precision;
} slm_problem;

/* The fit that the options ask for. */
slm_problem slm_problem_of(const struct slm_method *method, const slimelm_options *options,
                           const slm_data *data);

/* Draws the pool and fits the method, to a model that holds only the data's encoder. */
slimelm_status slm_fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx);

/* What a fit must see of rows that may not fit in memory. */
typedef enum {
    SLM_NEEDS_SAMPLE,  /* as many rows as there is room for, in any order */
    SLM_NEEDS_SUMS,    /* least-squares statistics, which one pass gathers */
    SLM_NEEDS_PASSES,  /* a sample, or sums over several passes, by bayes/passes.h */
    SLM_NEEDS_ALL_ROWS /* in their order */
} slm_needs;

enum {
    SLM_CLASSIFIES = 1U << SLM_TASK_CLASSIFICATION,
    SLM_REGRESSES = 1U << SLM_TASK_REGRESSION,
    SLM_MULTILABELS = 1U << SLM_TASK_MULTILABEL,
    SLM_DETECTS = 1U << SLM_TASK_ANOMALY
};

/* The options that shape a drawn pool. */
#define SLM_POOL_OPTIONS                                                                           \
    SLM_OPT(nodes), SLM_OPT(activation), SLM_OPT(weight_scale), SLM_OPT(draw), SLM_OPT(direct)
/* For a method that honours data->weight. */
#define SLM_WEIGHT_OPTIONS SLM_OPT(weights), SLM_OPT(class_weight)

/* A method's own defaults. A field that is 0 leaves the option's general one. */
typedef struct {
    /* --nodes is one for every `rows_per_node` rows, from `least` to `most`. It is then raised to
     * `per_kept` for each node of --keep, and to `least_updatable` if more rows are to come. */
    struct {
        size_t least, most, rows_per_node, per_kept, least_updatable;
        bool round_up;
    } pool;
    int scale, regression_scale, activation, draw, solver, refine, select_inputs;
} slm_defaults;

typedef struct slm_method {
    const char *name;
    const char *family;  /* "automatic", "bayesian", "least-squares", "ranking", "growing", ... */
    const char *summary; /* one line, under 60 characters */
    unsigned tasks;
    /* The training options that `fit` honours. slm_method_takes adds those that the driver applies.
     */
    slm_option_set options;
    bool own_pool;   /* the driver draws no pool */
    bool own_recipe; /* `fit` itself selects inputs, refines the nodes and ranks the inputs */
    bool selects;    /* model->kept is reported */
    slm_needs needs;

    slm_defaults defaults;

    /* Refuses what is past the method's limits, before the encoder is fitted. May be NULL. */
    slimelm_status (*check)(const slimelm_options *options, size_t rows, slm_ctx *ctx);

    /* `model` arrives with its encoder. Call slm_model_set_nodes and fill the head, and for
     * regression the intervals. The driver then checks that every number is finite, drops unused
     * nodes and features, and notes a model that is only an intercept. */
    slimelm_status (*fit)(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx);

    /* For a method that needs only sums; otherwise NULL. */
    const struct slm_least_squares *least_squares;
} slm_method;

#endif
