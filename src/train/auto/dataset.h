/* The rows as `auto` sees them, and their folds. */
#ifndef SLM_TRAIN_AUTO_DATASET_H
#define SLM_TRAIN_AUTO_DATASET_H

#include "core/random.h"
#include "methods/method.h"
#include "solve/network/net.h"

enum { SLM_MAX_FOLDS = 10 };

typedef struct {
    slm_batch train, held;
    slm_data sample; /* of the training rows, to draw nodes from */
    size_t first;    /* where its scores start in an array for all folds' held rows */
} slm_dataset_fold;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    const slimelm_options *options;
    double effort; /* 1 is normal */
    /* Shuffled, with weights of mean 1. Classes are those that have rows, numbered as they first
     * appear, so that their names cannot matter. */
    slm_data data;
    size_t *class_of;    /* the encoder's number for each class of `data` */
    slm_encoder encoder; /* that gives data.x */
    size_t logged;       /* inputs that it takes the logarithm of */
    size_t folds, held_length;
    slm_dataset_fold fold[SLM_MAX_FOLDS];
    double held_weight;
} slm_dataset;

/* `logs` transforms the heavy-tailed inputs. */
slimelm_status slm_dataset_create(const slm_problem *problem, const slm_encoder *encoder, bool logs,
                                  slm_dataset *out, slm_ctx *ctx);
void slm_dataset_free(slm_dataset *dataset);

/* The mean squared distance between rows. */
double slm_mean_distance(const slm_data *data);

/* Fills nodes [first, first + count) of `net` as --draw says, with slopes times `scale`. */
slimelm_status slm_dataset_draw(const slm_dataset *dataset, const slm_data *data,
                                slm_node_kind kind, double scale, slm_random *random, slm_net *net,
                                size_t first, size_t count, slm_ctx *ctx);

#endif
