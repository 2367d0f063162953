/* The LISTED lengths of the operations that ops.def calls WALKED.
 *
 * A walk is given the call's operands, whose other lengths and conditions have been verified. It
 * reads a table only within its `room`, and sets the `length` of each LISTED operand. It returns 0
 * if the kernel would not be safe with what the tables hold. */
#ifndef SLM_RUNTIME_IMAGE_WALKS_H
#define SLM_RUNTIME_IMAGE_WALKS_H

#include "device/image/format.h"
#include "device/recurrent.h"
#include "device/window.h"

/* The limits on a feature's size and count keep its sums within 32 bits. */
static inline int slm_rt_window_features_q_walk(const void *image, slm_rt_image_operand *operands)
{
    slm_rt_image_operand *window = &operands[0];
    slm_rt_image_operand *plan = &operands[3];
    const uint16_t *words = (const uint16_t *)slm_rt_image_table(image, plan->start);
    uint32_t channels = operands[1].value;
    for (uint32_t f = 0u; f < operands[4].value; f++) {
        uint32_t first = plan->length + (uint32_t)SLM_RT_HEADING;
        if (first > plan->room) {
            return 0;
        }
        const uint16_t *own = &words[plan->length];
        uint32_t head = own[0];
        uint32_t statistic = head & 7u;
        uint32_t size = (head >> 3) & 15u;
        uint32_t step = (head >> 7) * channels;
        uint32_t count = own[1];
        uint32_t reach = (count - 1u) * step;
        uint32_t most = 1024u;
        plan->length = first + size;
        if ((operands[2].value != 0u) && (statistic == (uint32_t)SLM_RT_BAND)) {
            reach = (reach + channels) << size;
            most = 64u;
            plan->length = first + 1u;
        }
        if ((size > 8u) || (count == 0u) || (count > most) || (step > 0xffffu) ||
            (plan->length == first) || (plan->length > plan->room) ||
            ((statistic == (uint32_t)SLM_RT_SUM) && (own[2] > 31u))) {
            return 0;
        }
        for (uint32_t k = first; k < plan->length; k++) {
            uint32_t needed = words[k] + reach + 1u;
            window->length = (needed > window->length) ? needed : window->length;
        }
    }
    return 1;
}

static inline int slm_rt_paced_features_q_walk(const void *image, slm_rt_image_operand *operands)
{
    return slm_rt_window_features_q_walk(image, operands);
}

/* Each term must read a value, and each unit have the terms and the memory that its kind reads. */
static inline int slm_rt_dynamic_push_walk(const void *image, slm_rt_image_operand *operands)
{
    slm_rt_image_operand *memory = &operands[1];
    slm_rt_image_operand *plan = &operands[4];
    const uint16_t *words = (const uint16_t *)slm_rt_image_table(image, plan->start);
    uint32_t values = 1u + operands[3].value + operands[5].value;
    memory->length = 1u;
    for (uint32_t u = 0u; u < operands[5].value; u++) {
        uint32_t first = plan->length + 2u;
        if (first > plan->room) {
            return 0;
        }
        uint32_t kind = (uint32_t)words[first - 2u] & 7u;
        uint32_t count = (uint32_t)words[first - 1u] & 255u;
        uint32_t terms = first + (2u * ((uint32_t)words[first - 1u] >> 8));
        plan->length = terms + (2u * count);
        if ((count == 0u) || (plan->length > plan->room) ||
            ((kind == (uint32_t)SLM_RT_PRODUCT) && (count < 2u)) ||
            ((kind == (uint32_t)SLM_RT_DELAY) && (words[terms + 1u] > 255u))) {
            return 0;
        }
        for (uint32_t k = first; k < plan->length; k += 2u) {
            if ((words[k] >= values) || (words[k] > 32767u)) {
                return 0;
            }
        }
        memory->length += (kind == (uint32_t)SLM_RT_DELAY) ? words[terms + 1u] : 0u;
        memory->length += (kind >= (uint32_t)SLM_RT_STATE) ? 1u : 0u;
    }
    return 1;
}

#endif
