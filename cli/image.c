#include "image.h"

#include "output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void add_list(cli_grid *grid, const char *title, const json_t *words)
{
    for (size_t k = 0; k < json_array_size(words); k++)
        cli_row(grid, "%s\t%s", k ? "" : title, json_string_value(json_array_get(words, k)));
}

void cli_image_rows(cli_grid *grid, const json_t *image)
{
    cli_row(grid, "Image\t%.0f bytes, of version %.0f", slm_json_get(image, "bytes"),
            slm_json_get(image, "version"));
    cli_row(grid, "Memory\t%.0f bytes", slm_json_get(image, "memory_bytes"));
    cli_row(grid, "Interface\t%s", cli_text(image, "interface"));
    cli_row(grid, "%s\t%.0f",
            json_is_true(json_object_get(image, "stream")) ? "Channels" : "Inputs",
            slm_json_get(image, "inputs"));
    cli_row(grid, "Outputs\t%.0f", slm_json_get(image, "outputs"));
    add_list(grid, "Functions", json_object_get(image, "functions"));
    add_list(grid, "Needs", json_object_get(image, "needs"));
}

slimelm_status cli_inspect_image(cli_call *call, const char *path)
{
    enum { ROOM = 1 << 16 }; /* more than any image has, so a longer file is refused */
    CLI_AUTO char *bytes = cli_need(malloc(ROOM));
    FILE *file = cli_is_standard_stream(path) ? stdin : slm_open_to_read(path);
    size_t size = file ? fread(bytes, 1, ROOM, file) : 0;
    int code = !file || ferror(file) ? errno : 0;
    if (file && file != stdin)
        fclose(file);
    if (code)
        return cli_fail(call, SLIMELM_EIO, "cannot read %s: %s", path, strerror(code));
    char *text;
    SLM_TRY(slimelm_image_describe(bytes, size, &text, &call->err));
    json_auto_t *image = cli_take_json(text);
    if (call->json) {
        cli_print_json(image);
        return SLIMELM_OK;
    }
    cli_grid grid = {.align = "l"};
    cli_row(&grid, "Precision\t%s", cli_text(image, "precision"));
    cli_image_rows(&grid, image);
    cli_print_grid(&grid);
    return SLIMELM_OK;
}
