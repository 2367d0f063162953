/* Rules in the model file, and in words. */
#include "model/format.h"

#include "base/text.h"
#include "stage/encode/transform.h"

static const char *const signs[] = {"<=", ">"};

json_t *slm_rules_to_json(const slm_layer *layer)
{
    json_t *rules = json_array();
    for (size_t j = 0; j < layer->nodes; j++) {
        if (layer->kind[j] != SLM_NODE_RULE)
            continue;
        const slm_rule *rule = &layer->rule[j];
        json_t *tests = json_array();
        for (const slm_test *t = rule->test; t < rule->test + rule->count; t++)
            slm_json_push(
                &tests, json_pack("[Isf]", (json_int_t)t->feature, signs[t->above], t->threshold));
        slm_json_push(&rules, tests);
    }
    return rules;
}

static bool load_rule(const json_t *tests, size_t features, slm_rule *rule)
{
    if (json_array_size(tests) > SLM_RULE_TESTS)
        return false;
    for (; rule->count < json_array_size(tests); rule->count++) {
        const json_t *test = json_array_get(tests, rule->count), *feature = json_array_get(test, 0);
        size_t sign = slm_word_index(json_array_get(test, 1), signs, 2);
        if (!json_is_integer(feature) || (uint64_t)json_integer_value(feature) >= features ||
            sign == 2 || !json_is_number(json_array_get(test, 2)))
            return false;
        rule->test[rule->count] = (slm_test){(size_t)json_integer_value(feature), sign == 1,
                                             json_number_value(json_array_get(test, 2))};
    }
    return true;
}

slimelm_status slm_rules_from_json(const json_t *object, slm_layer *layer, slm_ctx *ctx)
{
    const json_t *rules = json_object_get(object, "rules");
    size_t count = 0;
    for (size_t j = 0; j < layer->nodes; j++) {
        if (layer->kind[j] != SLM_NODE_RULE)
            continue;
        SLM_TRY(slm_layer_allow_rules(layer, ctx));
        if (!load_rule(json_array_get(rules, count++), layer->features, &layer->rule[j]) ||
            !slm_rule_is_sound(layer->rule, j, layer->features))
            return slm_damaged(ctx, "rules");
    }
    return count == json_array_size(rules) ? SLIMELM_OK : slm_damaged(ctx, "rules");
}

static bool holds(slm_test test, const slm_input *input, double raw)
{
    return (slm_encode_feature(input, raw, test.feature) > test.threshold) == test.above;
}

/* Names the levels that pass, or those that fail if a missing one passes. */
static void print_levels(slm_text *text, slm_test test, const slm_input *input)
{
    bool others = holds(test, input, NAN);
    size_t named = 0;
    slm_text_printf(text, "%s is %s", input->name, others ? "not " : "");
    for (size_t c = 0; c < input->category_count; c++)
        if (holds(test, input, (double)c) != others)
            slm_text_printf(text, "%s%s", named++ ? "|" : "", input->categories[c]);
    if (!named)
        slm_text_printf(text, "(no level)");
}

/* With enough digits to place the threshold within a thousandth of the input's deviation. */
static void print_bound(slm_text *text, slm_test test, const slimelm_model *model,
                        const slm_input *input, slm_in_units *convert)
{
    double raw = slm_decode_number(input, test.threshold), deviation = input->deviation;
    if (convert) {
        size_t k = (size_t)(input - model->encoder.inputs);
        deviation = convert(model, k, raw + deviation) - convert(model, k, raw);
        raw = convert(model, k, raw);
    }
    int digits = (int)fmin(fmax(4 + log10(fabs(raw) / deviation), 4), 15);
    bool missing = input->filled && holds(test, input, NAN);
    digits = fabs(raw) < 1e9 ? (int)fmax(digits, 1 + log10(fabs(raw))) : digits;
    slm_text_printf(text, "%s%s %s %.*g%s", missing ? "(" : "", input->name, signs[test.above],
                    digits, raw, missing ? " or missing)" : "");
}

static bool is_implied(const slm_rule *rule, size_t t)
{
    slm_test own = rule->test[t];
    for (const slm_test *other = rule->test; other < rule->test + rule->count; other++)
        if (other->feature == own.feature && other->above == own.above &&
            (own.above ? other->threshold > own.threshold : other->threshold < own.threshold))
            return true;
    return false;
}

json_t *slm_rule_condition(const slm_rule *rule, const slimelm_model *model, slm_in_units *convert)
{
    SLM_TEXT(text);
    for (size_t t = 0; t < rule->count; t++) {
        const slm_input *input = model->encoder.inputs;
        while (input->feature + input->width <= rule->test[t].feature)
            input++;
        if (is_implied(rule, t))
            continue;
        slm_text_printf(&text, "%s", text.length ? " and " : "");
        if (input->kind == SLM_INPUT_NUMBER)
            print_bound(&text, rule->test[t], model, input, convert);
        else
            print_levels(&text, rule->test[t], input);
    }
    return text.failed ? NULL : json_string(text.data);
}
