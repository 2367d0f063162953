/* The parts of the model file, which saved accumulators share. See docs/model-format.md. */
#ifndef SLM_MODEL_FORMAT_H
#define SLM_MODEL_FORMAT_H

#include "base/store.h"
#include "model/model.h"

#define SLM_MODEL_FORMAT "slimelm-model"
enum { SLM_MODEL_VERSION = 3 };

extern const char *const slm_decimal_names[2], *const slm_date_order_names[2];

/* These return NULL if there is no memory. */
json_t *slm_encoder_to_json(const slm_encoder *encoder);
json_t *slm_layer_to_json(const slm_layer *layer);

/* Adds what is known of the training: kept, details, validation and sizes. */
void slm_add_training_facts(json_t **object, const slimelm_model *model);

/* A list of at most `most` strings that all differ. */
slimelm_status slm_load_labels(const json_t *object, const char *key, size_t most, slm_arena *arena,
                               char ***out, size_t *count, slm_ctx *ctx);
slimelm_status slm_encoder_from_json(const json_t *object, slm_encoder *out, slm_ctx *ctx);
slimelm_status slm_layer_from_json(const json_t *object, size_t features, slm_layer *out,
                                   slm_ctx *ctx);

/* For each rule of the layer, a list of [feature, ">" or "<=", threshold]. NULL if no memory. */
json_t *slm_rules_to_json(const slm_layer *layer);

/* Reads object["rules"] into a layer that has its kinds. */
slimelm_status slm_rules_from_json(const json_t *object, slm_layer *layer, slm_ctx *ctx);

/* A front's: the value of one of the encoder's inputs as a user would measure it. It never falls as
 * the value rises. */
typedef double slm_in_units(const slimelm_model *model, size_t input, double value);

/* The rule in the inputs' own names and units, such as "load > 0.6 and site is north". `convert`
 * may be NULL. */
json_t *slm_rule_condition(const slm_rule *rule, const slimelm_model *model, slm_in_units *convert);

/* Sets the "rules" and "columns" of a description. A front's `describe` may do so again. */
void slm_describe_inputs(const slimelm_model *model, slm_in_units *convert, json_t **summary);

#endif
