#include "compile/checked.h"

#include "data/recordings/windows.h"

static const double *samples_of(const slm_checked *c, size_t row)
{
    const slm_windows *windows = slm_table_windows(c->table);
    size_t ports = c->program->port_count;
    if (!c->samples)
        return c->raw + row * ports;
    for (size_t k = 0; k < ports; k++)
        for (size_t t = 0; t < windows->length; t++)
            c->samples[t * ports + k] = slm_window_reading(windows, row, c->channels[k], t);
    return c->samples;
}

static const double *samples_alone(const slm_checked *c, size_t row)
{
    const double *values = samples_of(c, row);
    for (size_t k = 0; c->samples && k < c->program->port_count; k++)
        c->samples[k] = *slm_window_samples(slm_table_windows(c->table), row, c->channels[k]);
    return values;
}

const double *slm_checked_row(const slm_checked *c, size_t row)
{
    return c->summaries ? c->summaries + row * c->program->in->count : samples_of(c, row);
}

const double *slm_checked_row_alone(const slm_checked *c, size_t row)
{
    return c->summaries ? slm_checked_row(c, row) : samples_alone(c, row);
}

int slm_checked_push(const slm_checked *c, slm_machine *m, size_t row)
{
    const slm_stream *s = &c->program->stream;
    const slm_front *front = slm_model_front(c->program->model);
    const slm_windows *w = slm_table_windows(c->table);
    bool follows = row > 0 && w->stretch && w->stretch[row] == w->stretch[row - 1] &&
                   w->start[row] == w->start[row - 1] + front->hop && front->hop <= front->length;
    const double *samples = (follows ? samples_of : samples_alone)(c, row);
    int result = follows ? 0 : slm_machine_run(m, s->reset);
    for (size_t t = follows ? front->length - front->hop : 0; t < front->length; t++)
        result = slm_machine_push(m, samples + t * front->channel_count);
    return result;
}
