/* An interface: what firmware relies on. A model that was trained with --like keeps an earlier
 * one's ports and scales for its exports. The rest of it (classes or targets, window, hop and rate)
 * is the model's own, which training holds to be the same.
 *
 * In the file, "inputs" lists each port with its "name" and "column", and its "categories" or else
 * its "min", "max" and "date". "int16" and "int8" hold an offset and an exponent for each scale.
 * If --like named an image, "image" has its "memory", "long_indexes", "guard" and "learner", and
 * the numbers of its "operations". */
#ifndef SLM_MODEL_LIKE_H
#define SLM_MODEL_LIKE_H

#include "base/text_index.h"
#include "model/ranges.h"

/* What an image asks of firmware, and what firmware may ask of it besides steps. */
typedef struct {
    size_t memory;
    bool long_indexes, guard, learner;
    bool calls[UINT8_MAX + 1]; /* by the operation's number */
} slm_image_terms;

/* Zero is empty. */
typedef struct slm_interface {
    size_t port_count;
    slm_input *ports; /* only the fields above count, and `kind` */
    slm_index names;  /* the ports' */
    /* For int16 and int8: each port's, and then a regression's targets'. A front's channels hold
     * their own, and have zeros here. */
    slm_scale *scales[2];
    slm_image_terms image; /* of the earlier image; its memory is 0 if there was none */

    /* Only from slm_interface_load. */
    slimelm_model *model; /* owned: the one that has this interface, and holds its arrays */
    int precision;
    bool frees_scales; /* a front scales its channels afresh: see fit/kept_scales.h */
} slm_interface;

/* The earlier image's terms, or NULL. `like` may be NULL too. */
static inline const slm_image_terms *slm_kept_terms(const slm_interface *like)
{
    return like && like->image.memory ? &like->image : NULL;
}

/* False if --like named an image that did not call the operation of this name. */
bool slm_may_call(const slm_interface *like, const char *name);

static inline size_t slm_scale_count(const slimelm_model *model, size_t ports)
{
    return ports + (model->encoder.task == SLM_TASK_REGRESSION ? model->encoder.target_count : 0);
}

/* Fills in `names`. Fails if two ports share one. */
slimelm_status slm_index_ports(slm_interface *kept, slm_arena *arena, slm_ctx *ctx);

/* NULL if there is none of that name. */
static inline const slm_input *slm_port_named(const slm_interface *kept, const char *name)
{
    size_t k = slm_index_find(&kept->names, name);
    return k == SIZE_MAX ? NULL : &kept->ports[k];
}

/* Gives the model a copy. Fails if the model has a port that the interface lacks. */
slimelm_status slm_model_set_like(slimelm_model *model, const slm_interface *kept, slm_ctx *ctx);

/* The same model, which it borrows, but with the earlier inputs and categories in their order. An
 * input that the model does not read has no features. A front has that order already. */
slimelm_status slm_model_as_like(const slimelm_model *model, slm_arena *arena,
                                 const slimelm_model **out, slm_ctx *ctx);

#endif
