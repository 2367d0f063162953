/* A training method: one file that defines an slm_method, and one row in train/methods.c. It sees
 * encoded rows and a pool of nodes, and knows nothing of files, names or the command line. */
#ifndef SLM_FIT_METHODS_METHOD_H
#define SLM_FIT_METHODS_METHOD_H

#include "base/options.h"
#include "model/model.h"
#include "stage/encode/data.h"

typedef struct {
    const slm_data *data;
    /* With the method's own defaults filled in. SLM_GIVEN still tells what the user set. */
    const slimelm_options *options;
    /* From slm_draw_pool, or NULL for a method that draws its own. May have no nodes. */
    const slm_layer *pool;
    const struct slm_method *method;
} slm_problem;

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

typedef struct slm_method {
    const char *name;
    const char *family;  /* "automatic", "bayesian", "least-squares", "ranking", "growing", ... */
    const char *summary; /* one line, under 60 characters */
    unsigned tasks;
    /* The training options that `fit` honours. The driver adds those that it applies itself:
     * --seed, --scale, --refine, --select-inputs, --max-bytes and --precision. */
    slm_option_set options;
    bool own_pool;   /* the driver draws no pool */
    bool own_recipe; /* `fit` itself selects inputs, refines the nodes and ranks the inputs */
    bool selects;    /* model->kept is reported */
    bool by_passes;  /* accumulators can train it, by fit/methods/bayes/passes.h */

    /* These run before the encoder is fitted, and may be NULL. The first fills in options that were
     * not given, such as `nodes` or `scale`. The second refuses what the method cannot do. */
    void (*set_defaults)(slimelm_options *options, size_t rows);
    slimelm_status (*check)(const slimelm_options *options, size_t rows, slm_ctx *ctx);

    /* `model` arrives with its encoder. Call slm_model_set_nodes and fill the head, and for
     * regression the intervals. The driver then checks that every number is finite, drops unused
     * nodes and features, and notes a model that is only an intercept. */
    slimelm_status (*fit)(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx);

    /* For a method that needs only least-squares statistics, and so can stream; otherwise NULL. */
    const struct slm_least_squares *least_squares;
} slm_method;

#endif
