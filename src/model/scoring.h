/* How a model's stated score was obtained, and what it says of each class. In the file these
 * are members of `validation`: "split", "source", "holds_for", "by_class", an object by label,
 * and an anomaly model's "false_alarms", "recall" and "auc".
 */
#ifndef SLM_MODEL_SCORING_H
#define SLM_MODEL_SCORING_H

#include "base/json.h"
#include "stage/encode/encoder.h"

/* The rows that were scored. A model file of format 1 does not say. */
typedef enum {
    SLM_SCORED_UNKNOWN,
    SLM_SCORED_ON_ROWS,
    SLM_SCORED_ON_GROUPS,
    SLM_SCORED_ON_RECORDINGS,
    SLM_SCORED_ON_BLOCKS,
    SLM_SCORED_ON_LATER_ROWS,
    SLM_SCORED_ON_TABLE,
    SLM_SCORED_KINDS
} slm_scored_on;

/* The first is a total weight, and the others are shares, or NAN if they are shares of nothing. */
typedef struct {
    double rows, recall, precision;
    double confidence; /* the mean probability given to the class, where it is predicted */
} slm_class_score;

/* Zero is empty. The model owns the arrays, and either may be NULL. */
typedef struct {
    slm_scored_on on;
    char *name;                       /* of the column of groups, or of the table's file */
    slm_class_score *by_class;        /* for each class */
    double false_alarms, recall, auc; /* of an anomaly model; NAN if there were no such rows */
} slm_scoring;

/* Replaces each array by a copy in `arena`. */
slimelm_status slm_scoring_own(slm_scoring *scoring, size_t classes, slm_arena *arena,
                               slm_ctx *ctx);

/* What a score that was obtained in this way holds for, as in "new recordings of ...". */
const char *slm_score_holds_for(slm_scored_on on);

/* These add to, and read from, the object that holds the stated score. */
void slm_scoring_to_json(json_t **object, const slm_scoring *scoring, const slm_encoder *encoder);
slimelm_status slm_scoring_from_json(const json_t *object, const slm_encoder *encoder,
                                     slm_arena *arena, slm_scoring *out, slm_ctx *ctx);

#endif
