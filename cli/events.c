#include "events.h"

#include <math.h>

void cli_event_rows(cli_grid *grid, const json_t *model)
{
    const json_t *events = json_object_get(model, "events");
    if (!events)
        return;
    cli_row(grid, "Background");
    cli_text_cell(grid, cli_text(events, "background"));
    const char *label;
    json_t *level;
    double least = 1, most = 0, answers = exp2(slm_json_get(events, "smoothing"));
    json_object_foreach(json_object_get(events, "levels"), label, level) {
        least = fmin(least, json_number_value(level));
        most = fmax(most, json_number_value(level));
    }
    char levels[48], smoothing[48] = "", wait[48] = "";
    double hop = slm_json_get(model, "hop");
    snprintf(levels, sizeof levels, least < most ? "%.3g to %.3g" : "%.3g", least, most);
    if (answers > 1)
        snprintf(smoothing, sizeof smoothing, ", smoothed over %.0f answers", answers);
    if (slm_json_get(events, "wait") > 0)
        snprintf(wait, sizeof wait, "a wait of %.0f and ", slm_json_get(events, "wait") * hop);
    cli_row(grid, "Detector\ta probability of %s%s; then %sa pause of %.0f samples", levels,
            smoothing, wait, slm_json_get(events, "pause") * hop);
    if (json_object_get(events, "gate"))
        cli_row(grid, "Gate\topen for %.0f%% of these recordings",
                100 * slm_json_get(events, "awake"));
}

void cli_caught_row(cli_grid *grid, const char *heading, const json_t *scores)
{
    double events = slm_json_get(scores, "events"), caught = slm_json_get(scores, "caught");
    double wrong = slm_json_get(scores, "false_detections");
    char hours[48] = "";
    if (json_object_get(scores, "hours"))
        snprintf(hours, sizeof hours, " in %.3g hours", slm_json_get(scores, "hours"));
    cli_row(grid, "%s\t%.0f of %.0f events caught, with %.0f false detection%s%s", heading, caught,
            events, wrong, wrong == 1 ? "" : "s", hours);
    const json_t *range = json_object_get(scores, "caught_range");
    double sources = round(slm_json_get(scores, "sources"));
    if (range)
        cli_row(grid, "Expect\t%.0f%% to %.0f%% caught, as those events are worth %.0f source%s",
                100 * json_number_value(json_array_get(range, 0)),
                100 * json_number_value(json_array_get(range, 1)), sources,
                sources == 1 ? "" : "s");
}

static void add_cells(cli_grid *grid, const json_t *scores, double rate)
{
    double events = slm_json_get(scores, "events"), latency = slm_json_get(scores, "latency");
    cli_cells(grid, "%.0f", events);
    cli_number_cell(grid, "%.1f%%", 100 * slm_json_get(scores, "caught") / events);
    cli_cells(grid, "%.0f", slm_json_get(scores, "false_detections"));
    if (rate > 0)
        cli_number_cell(grid, "%.1f", slm_json_get(scores, "false_per_hour"));
    cli_number_cell(grid, "%.3f", slm_json_get(scores, "f1"));
    cli_number_cell(grid, rate > 0 ? "%.2f s" : "%.0f samples",
                    rate > 0 ? latency / rate : latency);
}

void cli_print_events(const json_t *scores, double rate)
{
    const char *label;
    json_t *one;
    size_t classes = 0;
    cli_grid grid = {.align = "lr"};
    cli_row(&grid, "Class\tEvents\tCaught\tFalse\t%sF1\tLatency", rate > 0 ? "An hour\t" : "");
    json_object_foreach(json_object_get(scores, "by_class"), label, one) {
        if (!json_object_get(one, "events"))
            continue;
        cli_row(&grid, NULL);
        cli_text_cell(&grid, label);
        add_cells(&grid, one, rate);
        classes++;
    }
    if (classes > 1) {
        cli_row(&grid, "(all)");
        add_cells(&grid, scores, rate);
    }
    putchar('\n');
    cli_print_grid(&grid);
}
