/* The unit of a column, as it is written in its cells, in a row of units, or after its name. Units
 * are compared, so that readings in one are never taken for readings in another. */
#ifndef SLM_DATA_TABLE_UNIT_H
#define SLM_DATA_TABLE_UNIT_H

#include "base/json.h"

/* Empty if none is known. */
typedef struct {
    char text[24];
} slm_unit;

/* "V" from a row of units that has "V", "[V]" or "(V)". A ruled line or a long text has none. */
slm_unit slm_unit_of(const char *text);

/* "V" from "level [V]" or "level (V)". */
slm_unit slm_unit_in_name(const char *name);

/* Whether two names both end in a unit, and are the same before it. */
bool slm_same_before_units(const char *a, const char *b);

/* Whether both are known and are not spellings of one, as "°C" and "degC" or "rpm" and "RPM" are.
 */
bool slm_units_differ(slm_unit a, slm_unit b);

/* Whether they plainly measure one thing on two scales, as "V" and "mV" or "°C" and "°F" do. */
bool slm_units_are_akin(slm_unit a, slm_unit b);

/* The member "unit" of an object in a model file. It is left out if none is known. */
void slm_unit_save(json_t **object, slm_unit unit);
slimelm_status slm_unit_load(const json_t *object, slm_unit *out, slm_ctx *ctx);

#endif
