/* The parts of `auto`, in the order that they run. docs/auto.md describes the recipe. */
#ifndef SLM_TRAIN_AUTO_H
#define SLM_TRAIN_AUTO_H

#include "core/random.h"
#include "methods/method.h"
#include "solve/network/fit.h"
#include "solve/trees.h"

/* The walks in committee.c add at most 43 members. */
enum { SLM_MAX_FOLDS = 10, SLM_MAX_MEMBERS = 48 };

/* study.c: the rows as `auto` sees them, and their folds. */

typedef struct {
    slm_batch train, held;
    slm_data sample; /* of the training rows, to draw nodes from */
    size_t first;    /* where its scores start in an array for all folds' held rows */
} slm_study_fold;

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
    slm_study_fold fold[SLM_MAX_FOLDS];
    double held_weight;
} slm_study;

/* `logs` transforms the heavy-tailed inputs. */
slimelm_status slm_study_create(const slm_problem *problem, const slm_encoder *encoder, bool logs,
                                slm_study *out, slm_ctx *ctx);
void slm_study_free(slm_study *study);

/* Fills nodes [first, first + count) of `net` as --draw says, with slopes times `scale`. */
slimelm_status slm_study_draw(const slm_study *study, const slm_data *data, slm_node_kind kind,
                              double scale, slm_random *random, slm_net *net, size_t first,
                              size_t count, slm_ctx *ctx);

/* logs.c */

/* Replaces each heavy-tailed number by its logarithm, in `data` and in the encoder that made it. */
slimelm_status slm_take_logs(slm_data *data, slm_encoder *encoder, size_t *count, slm_ctx *ctx);

/* committee.c: cross-validated networks, whose weighted scores add up to the teacher's. */

/* What a member's weights are pulled towards: all small, few features, or few in each node. */
typedef enum { SLM_PRIOR_SMALL, SLM_PRIOR_FEATURES, SLM_PRIOR_WEIGHTS } slm_prior;

typedef struct {
    slm_node_kind kind;
    size_t nodes;
    bool direct;
    slm_prior prior;
    double decay;
    bool trees;
    bool thorough; /* trained for several times as long */
    double gamma;  /* above 0 for kernel ridge regression, with a Gaussian on every row */
} slm_blueprint;

typedef struct {
    slm_blueprint design;
    slm_net net[SLM_MAX_FOLDS]; /* empty for the trees */
    float *held;                /* out-of-fold scores */
    double loss;                /* their summed loss */
    float share;
} slm_member;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    const slm_study *study;
    size_t count;
    size_t linear, tanh; /* the best members of those families; `tanh` is 0 if there is none */
    slm_member member[SLM_MAX_MEMBERS];
    bool constant; /* nothing clearly beat member 0, the constant */
    slm_forest forest[SLM_MAX_FOLDS];
    float *held; /* the out-of-fold scores of the whole */
    double loss; /* theirs for one row, or 0 if no row could be held out */
} slm_committee;

/* Trains the linear and tanh families, and gives their least loss. If not NULL, `like` has the
 * designs to start from. */
slimelm_status slm_committee_start(const slm_study *study, const slm_committee *like,
                                   slm_committee *out, double *loss, slm_ctx *ctx);
slimelm_status slm_committee_finish(slm_committee *committee, slm_ctx *ctx);
void slm_committee_free(slm_committee *committee);

/* member.c */

slimelm_status slm_fit_network(const slm_study *study, const slm_study_fold *fold,
                               const slm_blueprint *design, slm_random random, slm_net *net,
                               slm_ctx *ctx);

/* kernel.c */

/* The mean squared distance between rows. */
double slm_mean_distance(const slm_data *data);

slimelm_status slm_fit_kernel(const slm_data *data, const slm_blueprint *design, slm_net *out,
                              slm_ctx *ctx);

/* blend.c */

/* Scales a member's scores to the temperature of least out-of-fold loss. */
void slm_calibrate(slm_committee *committee, slm_member *member);

/* The summed loss of out-of-fold `scores`, which are replaced by its derivatives. */
double slm_held_loss(const slm_study *study, float *scores);

/* Sets the members' shares, and the committee's `held` and `loss`. */
slimelm_status slm_committee_blend(slm_committee *committee, slm_ctx *ctx);

/* Adds the scores that one fold's committee gives to the batch's rows. */
slimelm_status slm_committee_scores(const slm_committee *committee, size_t fold,
                                    const slm_batch *batch, float *scores, slm_ctx *ctx);

/* lesson.c: real and made-up rows, with the committee's predictions as targets. */

/* Zero is empty. */
typedef struct {
    slm_batch train;
    slm_batch check; /* other made-up rows, on which students are judged */
    double floor;    /* the committee's own loss on `check` */
    double loss;     /* the committee's, to be expected on a new row */
} slm_lesson;

slimelm_status slm_lesson_create(const slm_committee *committee, slm_lesson *out, slm_ctx *ctx);
slimelm_status slm_lesson_narrow(const slm_lesson *from, const bool *keep, slm_lesson *out,
                                 slm_ctx *ctx);
void slm_lesson_free(slm_lesson *lesson);

/* student.c: the search for the model that is returned. */

enum { SLM_MAX_TRIALS = 128 };

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    const slm_committee *committee;
    slm_lesson lesson;
    bool *keep; /* which of the study's features `lesson` and `best` have */
    slm_net best;
    slm_trial chosen;
    double cost; /* of `best`: less is better */
    size_t trial_count;
    slm_trial trials[SLM_MAX_TRIALS];
} slm_student;

slimelm_status slm_student_search(const slm_committee *committee, slm_student *out, slm_ctx *ctx);
void slm_student_free(slm_student *student);

/* estimate.c: how a student will do on new rows. */

slimelm_status slm_estimate_trial(const slm_committee *committee, const slm_lesson *lesson,
                                  const slm_net *net, slm_trial *out, slm_ctx *ctx);
slimelm_status slm_estimate_intervals(const slm_student *student, slimelm_model *model,
                                      slm_ctx *ctx);

/* cost.c: the trade between loss and size. */

/* From the loss that training minimises, for one row, to a trial's. */
double slm_reported_loss(const slm_study *study, double row_loss);

double slm_trial_cost(const slm_study *study, const slm_trial *trial);

/* The rise in a row's loss that is worth a fall of 1 in ln(numbers). */
double slm_size_worth(const slm_study *study, const slm_trial *trial);

/* pool.c */

/* `size` candidates: mostly from the committee, unless --refine is off, and the rest drawn. */
slimelm_status slm_make_pool(const slm_committee *committee, slm_node_kind kind, size_t size,
                             slm_random *random, slm_net *pool, slm_ctx *ctx);

/* prune.c */

/* Clears in `keep` up to `most` features whose loss should cost under `allowance` for a row, least
 * useful first, and gives `out` without them. */
slimelm_status slm_prune_features(const slm_net *net, const slm_batch *batch, double allowance,
                                  size_t most, bool *keep, slm_net *out, slm_ctx *ctx);

#endif
