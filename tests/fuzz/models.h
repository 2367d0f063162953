/* What the fuzzer does with a model file: one that loads must predict, save, export and update. */
#ifndef SLM_TESTS_FUZZ_MODELS_H
#define SLM_TESTS_FUZZ_MODELS_H

#include "fuzz/tables.h"
#include "model/model.h"

enum { FUZZ_ROWS = 5 };

static const double fuzz_values[FUZZ_ROWS] = {0, 1, -2.5, 1e30, NAN};

static inline slimelm_table *fuzz_rows(const slm_encoder *encoder)
{
    static const int32_t codes[FUZZ_ROWS] = {0, 1, -1, 0, 1};
    slimelm_table *table;
    FUZZ_CHECK(slimelm_table_create(FUZZ_ROWS, &table, NULL) == SLIMELM_OK);
    for (size_t i = 0; i < encoder->input_count; i++) {
        const slm_input *input = &encoder->inputs[i];
        const char *levels[] = {input->category_count ? input->categories[0] : "a", "unseen"};
        if (input->kind == SLM_INPUT_CATEGORY)
            (void)slimelm_table_add_text(table, input->name, codes, levels, 2, NULL);
        else
            (void)slimelm_table_add_numbers(table, input->name, fuzz_values, 1, NULL);
    }
    for (size_t t = 0; t < encoder->target_count; t++) {
        const char *name = encoder->targets[t].name;
        const char *levels[] = {
            encoder->task == SLM_TASK_CLASSIFICATION ? encoder->classes[0] : "a", "unseen"};
        if (encoder->task == SLM_TASK_CLASSIFICATION)
            (void)slimelm_table_add_text(table, name, codes, levels, 2, NULL);
        else
            (void)slimelm_table_add_numbers(table, name, fuzz_values, 1, NULL);
    }
    return table;
}

static inline void fuzz_predict(const slimelm_model *model, const slimelm_table *table,
                                const slimelm_options *options)
{
    SLM_ARENA(scratch);
    size_t outputs = slimelm_model_outputs(model), outside[FUZZ_ROWS];
    size_t columns = model->encoder.columns - model->encoder.target_count;
    double *out = slm_alloc(&scratch, FUZZ_ROWS * outputs, sizeof *out);
    double *upper = slm_alloc(&scratch, FUZZ_ROWS * outputs, sizeof *out);
    double *nodes = slm_alloc(&scratch, FUZZ_ROWS * slimelm_model_nodes(model), sizeof *out);
    double *x = slm_alloc(&scratch, columns, sizeof *x);
    FUZZ_CHECK(out && upper && nodes && x);
    (void)slimelm_predict(model, table, options, out, NULL);
    (void)slimelm_predict_array(model, x, 1, columns, out, NULL);
    (void)slimelm_predict_interval(model, table, 0.9, options, out, upper, NULL);
    (void)slimelm_predict_outside(model, table, options, outside, NULL);
    (void)slimelm_check_ranges(model, table, options, NULL);
    (void)slimelm_transform(model, table, options, nodes, NULL);
}

static inline void fuzz_export(const slimelm_model *model, const slimelm_table *table,
                               const char *path, const char *precision)
{
    slimelm_options options = fuzz_options();
    FUZZ_CHECK(slimelm_options_set(&options, "precision", precision, NULL) == SLIMELM_OK);
    char *bytes = NULL, *header = NULL, *json = NULL;
    size_t size;
    if (slimelm_export(model, path, &options, &bytes, &size, &header, NULL) == SLIMELM_OK) {
        slimelm_free(bytes);
        slimelm_free(header);
    }
    if (slimelm_export_describe(model, path, table, &options, &json, NULL) == SLIMELM_OK)
        slimelm_free(json);
}

static inline bool fuzz_model(const void *data, size_t size)
{
    slimelm_options options = fuzz_options();
    slimelm_model *model, *again;
    if (slimelm_model_from_json(data, size, &model, NULL) != SLIMELM_OK)
        return false;
    char *json;
    FUZZ_CHECK(slimelm_model_describe(model, &json, NULL) == SLIMELM_OK);
    slimelm_free(json);
    FUZZ_CHECK(slimelm_model_to_json(model, &json, NULL) == SLIMELM_OK);
    FUZZ_CHECK(slimelm_model_from_json(json, strlen(json), &again, NULL) == SLIMELM_OK);
    slimelm_free(json);
    slimelm_model_free(again);

    slimelm_table *table = fuzz_rows(&model->encoder);
    fuzz_predict(model, table, &options);
    fuzz_export(model, table, "m.h", "double");
    fuzz_export(model, table, "m.c", "float");
    fuzz_export(model, table, "m.h", "int16");
    fuzz_export(model, table, "m.h", "int8");
    fuzz_export(model, table, "m.onnx", "float");
    if (slimelm_update(model, table, &options, &again, NULL) == SLIMELM_OK)
        slimelm_model_free(again);
    slimelm_table_free(table);
    slimelm_model_free(model);
    return true;
}

#endif
