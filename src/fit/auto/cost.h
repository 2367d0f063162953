/* The trade between loss and size. */
#ifndef SLM_FIT_AUTO_COST_H
#define SLM_FIT_AUTO_COST_H

#include "fit/auto/dataset.h"

/* A smaller fall in the cost is within its noise. */
#define SLM_COST_NOISE 8e-4

/* Added to a loss when gains are judged: halving one that is far below this is of little use. */
#define SLM_LOSS_FLOOR 0.01

/* What an input's logarithm takes on a Cortex-M0. */
double slm_log_instructions(void);

/* What each part adds to a model's size. */
typedef struct {
    double weight, node, gaussian, coordinate, rule; /* a coordinate is of a Gaussian's centre */
    /* What a byte adds. It is also the share of a feature's size that a rule adds, since the
     * straight code for a budget of instructions compares inputs as they come. */
    double byte;
    double *feature; /* for each of the dataset's */
} slm_sizes;

slimelm_status slm_sizes_create(const slm_dataset *dataset, slm_arena *arena, slm_sizes *out,
                                slm_ctx *ctx);

/* `feature` has the size of each of the network's features, and `readers` is work space as long. */
double slm_net_size(const slm_net *net, const slm_sizes *sizes, const double *feature,
                    size_t *readers);

/* What a node adds, apart from the features that it reads. */
double slm_node_size(const slm_net *net, size_t node, const slm_sizes *sizes);

/* From the loss that training minimises, for one row, to a trial's, and back. */
double slm_reported_loss(const slm_dataset *dataset, double row_loss);
double slm_row_loss(const slm_dataset *dataset, double reported);

/* Less is better. `flexible` counts the numbers of a model that is not linear, and is otherwise 0.
 */
double slm_model_cost(const slm_dataset *dataset, double loss, double size, size_t flexible);

/* The rise in a row's loss that is worth a fall of 1 in the size, for such a model. */
double slm_size_price(const slm_dataset *dataset, double loss, double size, bool flexible);

#endif
