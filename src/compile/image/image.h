/* A program as bytes that a device loads at run time. docs/field-updates.md has the format. */
#ifndef SLM_COMPILE_IMAGE_IMAGE_H
#define SLM_COMPILE_IMAGE_IMAGE_H

#include "base/json.h"
#include "compile/program.h"
#include "model/like.h"

typedef struct {
    uint32_t interface_hash;
    size_t bytes, inputs, outputs;
    int precision;
    bool stream, faults, floating;
    slm_image_terms terms;
} slm_image_facts;

/* Whether a file's name ends as an image's does. `path` may be NULL. */
bool slm_names_image(const char *path);

/* Appends the image of a program that has integers and the size layout, once it has been verified.
 * What an image cannot hold gives SLIMELM_ELIMIT. */
slimelm_status slm_image_write(const slm_program *program, slm_text *out, slm_image_facts *facts,
                               slm_ctx *ctx);

/* Verifies an image, at any address. One that a device would refuse gives SLIMELM_EMODEL. */
slimelm_status slm_image_read(const void *image, size_t size, slm_image_facts *out, slm_ctx *ctx);

/* Says what `own` needs that firmware for the `earlier` image may lack, but for memory; or gives
 * NULL. */
const char *slm_image_lacks(const slm_image_terms *own, const slm_image_terms *earlier);

/* Adds the keys of slimelm_image_describe. */
void slm_image_describe(const slm_image_facts *facts, json_t **summary);

#endif
