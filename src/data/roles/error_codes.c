#include "data/roles/error_codes.h"

#include "base/store.h"

bool slm_add_error_code(slm_error_codes *codes, double value)
{
    if (slm_is_error_code(codes, value))
        return true;
    if (codes->count == SLM_MOST_ERROR_CODES)
        return false;
    size_t k = codes->count++;
    for (; k && codes->value[k - 1] > value; k--)
        codes->value[k] = codes->value[k - 1];
    codes->value[k] = value;
    return true;
}

void slm_blank_error_codes(const slm_error_codes *codes, double *values, size_t count,
                           size_t stride)
{
    for (size_t i = 0; codes->count && i < count; i++)
        if (slm_is_error_code(codes, values[i * stride]))
            values[i * stride] = NAN;
}

void slm_error_codes_to_json(json_t **column, const slm_error_codes *codes)
{
    if (codes->count)
        slm_json_set(column, "error_codes", slm_store_array(codes->value, codes->count));
    if (codes->telling)
        slm_json_set(column, "telling_codes", json_true());
    if (codes->trusted)
        slm_json_set(column, "trusted", json_true());
}

slimelm_status slm_error_codes_from_json(const json_t *column, slm_error_codes *out, slm_ctx *ctx)
{
    const json_t *list;
    *out = (slm_error_codes){.telling = json_is_true(json_object_get(column, "telling_codes")),
                             .trusted = json_is_true(json_object_get(column, "trusted"))};
    if (!json_object_get(column, "error_codes"))
        return SLIMELM_OK;
    SLM_TRY(slm_load_list(column, "error_codes", SLM_MOST_ERROR_CODES, &list, &out->count, ctx));
    for (size_t k = 0; k < out->count; k++) {
        if (!json_is_number(json_array_get(list, k)))
            return slm_damaged(ctx, "error_codes");
        out->value[k] = json_number_value(json_array_get(list, k));
    }
    return SLIMELM_OK;
}
