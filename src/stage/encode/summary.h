/* What an encoder needs to know of its columns. Summaries of separate rows can be merged, so one
 * pass over a file or a cluster gives the encoder that all the rows together would. */
#ifndef SLM_STAGE_ENCODE_SUMMARY_H
#define SLM_STAGE_ENCODE_SUMMARY_H

#include "base/json.h"
#include "stage/encode/data.h"

typedef struct {
    char *label; /* first, for slm_compare_labels */
    double weight;
} slm_tally;

typedef struct {
    double weight;                    /* of the cells that are not missing */
    double min, max, mean, deviation; /* numbers */
    size_t tally_count;               /* categories or classes, in byte order */
    slm_tally *tallies;
} slm_column_summary;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    /* An encoder with only names, places and kinds. */
    slm_encoder outline;
    slm_column_summary *columns; /* the inputs, then the targets */
    double weight;
    size_t rows;
    bool learnt_encoding; /* the method will finish the encoder: see transform.h */
} slm_summary;

/* Starts a summary of no rows. */
slimelm_status slm_summary_start(const slimelm_table *table, const slm_roles *roles,
                                 slm_summary *out, slm_ctx *ctx);

/* Adds rows that have their targets. `weights` is a column number, or SLM_NO_COLUMN. */
slimelm_status slm_summary_add(slm_summary *summary, const slimelm_table *table, slm_rows rows,
                               size_t weights, slm_ctx *ctx);

/* Gives a summary that has those rows, and no inputs, a front's: `values` is rows x count. They are
 * numbered after the table's columns. */
slimelm_status slm_summary_set_inputs(slm_summary *summary, const slimelm_table *table,
                                      slm_rows rows, size_t weights, char *const *names,
                                      const double *values, size_t count, slm_ctx *ctx);

void slm_merge_moments(slm_column_summary *into, const slm_column_summary *other);

/* Those of an input, or of a target if `column` is past the inputs. */
static inline slm_error_codes *slm_column_codes(const slm_encoder *encoder, size_t column)
{
    size_t inputs = encoder->input_count;
    return column < inputs ? &encoder->inputs[column].codes
                           : &encoder->targets[column - inputs].codes;
}

/* Both have the same outline. */
slimelm_status slm_summary_merge(slm_summary *summary, const slm_summary *other, slm_ctx *ctx);

/* See slm_encoder_fit. The classes are the outline's and any others that were seen. */
slimelm_status slm_summary_to_encoder(const slm_summary *summary, int scale, bool intercept,
                                      slm_encoder *out, slm_ctx *ctx);

/* The sums, over the features of an encoder made from it, of their variances and squared means. */
slimelm_status slm_summary_moments(const slm_summary *summary, const slm_encoder *encoder,
                                   double *variance, double *squared_mean, slm_ctx *ctx);

/* The weight of a category or class; 0 if it was not seen. */
double slm_tally_of(const slm_column_summary *column, const char *label);

/* Loading fills a summary that has only its outline. */
json_t *slm_summary_to_json(const slm_summary *summary);
slimelm_status slm_summary_from_json(const json_t *object, slm_summary *out, slm_ctx *ctx);

void slm_summary_free(slm_summary *summary);

#endif
