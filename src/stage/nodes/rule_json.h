/* Rules in the model file, and in words. */
#ifndef SLM_STAGE_NODES_RULE_JSON_H
#define SLM_STAGE_NODES_RULE_JSON_H

#include "base/json.h"
#include "stage/encode/encoder.h"
#include "stage/nodes/layer.h"

/* For each rule of the layer, a list of [feature, ">" or "<=", threshold]. NULL if no memory. */
json_t *slm_rules_to_json(const slm_layer *layer);

/* Reads object["rules"] into a layer that has its kinds. */
slimelm_status slm_rules_from_json(const json_t *object, slm_layer *layer, slm_ctx *ctx);

/* The rule in the inputs' own names and units, such as "load > 0.6 and site is north". */
json_t *slm_rule_condition(const slm_rule *rule, const slm_encoder *encoder);

#endif
