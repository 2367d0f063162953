/* Vectors run across the parameters. Single precision is enough for a search direction. */
#include "fit/dynamic/tangents.h"

typedef float lanes __attribute__((vector_size(SLM_VECTOR_BYTES), may_alias));
enum { WIDTH = SLM_VECTOR_BYTES / sizeof(float), TOGETHER = 4 };

/* It keeps a decaying derivative from subnormal numbers, which are very slow. */
#define TINY 1e-18f

/* out = the sum of factors[k] sources[k]. `out` may be one of the sources. */
static void combine(const float **sources, const float *factors, size_t count, size_t vectors,
                    lanes *out)
{
    size_t i = 0;
    for (; i + TOGETHER <= vectors; i += TOGETHER) {
        lanes a = TINY - (lanes){0}, b = a, c = a, d = a;
        for (size_t k = 0; k < count; k++) {
            const lanes *from = (const lanes *)sources[k] + i;
            a += factors[k] * from[0];
            b += factors[k] * from[1];
            c += factors[k] * from[2];
            d += factors[k] * from[3];
        }
        out[i] = a;
        out[i + 1] = b;
        out[i + 2] = c;
        out[i + 3] = d;
    }
    for (; i < vectors; i += 2) { /* the last may be done twice, which does no harm */
        size_t next = i + 1 < vectors ? i + 1 : i;
        lanes a = TINY - (lanes){0}, b = a;
        for (size_t k = 0; k < count; k++) {
            a += factors[k] * ((const lanes *)sources[k])[i];
            b += factors[k] * ((const lanes *)sources[k])[next];
        }
        out[i] = a;
        out[next] = b;
    }
}

static void step(slm_player *r, size_t units, const slm_tangents *t)
{
    const slm_circuit *c = r->circuit;
    size_t first_unit = 1 + c->channels;
    double *z = r->z, slope;
    for (size_t u = 0; u < units; u++) {
        const slm_circuit_unit *unit = &c->units[u];
        const slm_term *terms = c->terms + unit->first;
        const size_t *parameter = t->parameter + unit->first;
        float *own = t->of_units + u * t->stride;
        for (size_t k = 1; !r->age && k <= unit->starts; k++) {
            z[first_unit + u] += (terms - k)->weight * z[(terms - k)->from];
            own[*(parameter - k)] = (float)z[(terms - k)->from];
        }
        double value = slm_unit_respond(unit, slm_unit_total(c, unit, z), z[first_unit + u],
                                        r->warmth, &slope);
        size_t count = unit->kind >= SLM_RT_STATE;
        t->sources[0] = own;
        t->factors[0] = fabs(value) < SLM_STATE_LIMIT;
        for (size_t k = 0; slope != 0 && k < unit->count; k++)
            if (terms[k].from >= first_unit) {
                t->sources[count] = t->of_units + (terms[k].from - first_unit) * t->stride;
                t->factors[count++] = (float)(slope * terms[k].weight);
            }
        combine(t->sources, t->factors, count, t->stride / WIDTH, (lanes *)own);
        for (size_t k = 0; slope != 0 && k < unit->count; k++)
            if (parameter[k] != SLM_NO_PARAMETER)
                own[parameter[k]] += (float)(slope * z[terms[k].from]);
        z[first_unit + u] = value;
    }
}

static double dot(const float *a, const float *b, size_t count)
{
    const lanes *x = (const lanes *)a, *y = (const lanes *)b;
    lanes even = {0}, odd = {0};
    size_t i = 0, vectors = count / WIDTH;
    for (; i + 1 < vectors; i += 2) {
        even += x[i] * y[i];
        odd += x[i + 1] * y[i + 1];
    }
    if (i < vectors)
        even += x[i] * y[i];
    double sum = 0;
    for (size_t k = 0; k < WIDTH; k++)
        sum += (double)even[k] + odd[k];
    return sum;
}

const slm_tangent_table SLM_PER_ISA(slm_tangent_kernels) = {.step = step, .dot = dot};
