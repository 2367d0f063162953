/* A model's track record: what it predicted for rows that it had not yet seen, and how far off that
 * was. A model file keeps this in place of the rows, so that an update of any size can still fit a
 * temperature or intervals and state a score. It has no inputs, and its numbers are rounded. */
#ifndef SLM_FIT_SOLVE_LEAST_SQUARES_RECORD_H
#define SLM_FIT_SOLVE_LEAST_SQUARES_RECORD_H

#include "base/json.h"
#include "stage/encode/data.h"

/* Zero is empty. The oldest entries come first. */
typedef struct {
    slm_data truth;     /* with no features; an entry's weight is that of the rows it stands for */
    double *scores;     /* entries x outputs; in the memory of `truth`, like `trained_on` */
    double *trained_on; /* how many rows there were when each entry was made */
    size_t lacking;     /* this many entries are older than the latest class */
    double weight;      /* of all the rows so far */
    bool dependent;     /* the rows are not independent, so these errors are too small */
} slm_record;

typedef struct {
    double rows, weight; /* so far */
    size_t nodes;
} slm_fit_size;

/* `earlier`, less its entries from fits that were much poorer than the one `now`, and then the rows
 * of `held` with their `scores`. `*continued` says whether any earlier entry is left. */
slimelm_status slm_record_extend(const slm_record *earlier, const slm_data *held,
                                 const double *scores, slm_fit_size now, slm_record *out,
                                 bool *continued, slm_ctx *ctx);

/* False while enough of it is older than a class, and so never risked being taken for that one. */
bool slm_record_is_fair(const slm_record *record);

void slm_record_discount(slm_record *record, double factor);

/* `moved` gives each old class's new number. */
slimelm_status slm_record_add_class(slm_record *record, const size_t *moved, slm_ctx *ctx);

/* `like` gives the number of classes and outputs. */
json_t *slm_record_to_json(const slm_record *record);
slimelm_status slm_record_from_json(const json_t *object, const slm_data *like, slm_record *out,
                                    slm_ctx *ctx);

void slm_record_free(slm_record *record);

/* The targets and weights of some rows, in a file. A class is stored as its number. Returns NULL if
 * there is no memory. */
json_t *slm_targets_to_json(const slm_data *data);

/* Reads the members `targets` and `weights` into data that has its classes and outputs. */
slimelm_status slm_targets_from_json(const json_t *object, const char *targets, const char *weights,
                                     size_t rows, slm_data *data, slm_ctx *ctx);

#endif
