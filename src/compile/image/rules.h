/* The operations that an image may call, and the rules by which device/image/check.h verifies a
 * call of each. They are compiled from the text of ops.def. */
#ifndef SLM_COMPILE_IMAGE_RULES_H
#define SLM_COMPILE_IMAGE_RULES_H

#include "device/table.h"

/* One variant of an operation. */
typedef struct {
    const slm_operation *op; /* with that variant's types */
    unsigned variant;
    bool floating;
    int walk; /* which of the WALKED rows it has, or -1 */
    uint8_t bytes[UINT8_MAX];
} slm_image_rule;

/* The bits of a variant that make a difference to the operation. */
unsigned slm_image_variants(const char *name);

/* False if an image cannot call it: it has no such variant or no SAFE row, or its lengths cannot be
 * verified. */
bool slm_image_rule_of(const char *name, unsigned variant, slm_image_rule *out);

/* Moves on to the next rule, or gives false after the last. Start from zeros. */
bool slm_next_image_rule(slm_image_rule *rule);

/* The macro with which a runtime keeps or leaves out an operation. Returns `out`. */
char *slm_image_macro(const slm_operation *op, char out[static 64]);

/* Those for kinds of operation. */
#define SLM_WITH_INT8 "SLIMELM_WITH_INT8"
#define SLM_WITH_INT16 "SLIMELM_WITH_INT16"
#define SLM_WITH_LONG_INDEXES "SLIMELM_WITH_LONG_INDEXES"
#define SLM_WITH_FLOAT "SLIMELM_WITH_FLOAT"

#endif
