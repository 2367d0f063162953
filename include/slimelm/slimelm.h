/* slimelm: very small, accurate models from tables of measurements. Include this header only.
 *
 * Rules for the whole interface:
 *  - A call that can fail returns a status and, if `err` is not NULL, a message. Nothing is
 *    printed, and the process is never ended.
 *  - Arguments are borrowed for the call, unless it says otherwise, and are never changed.
 *  - What comes back through `**out` is the caller's, and is NULL after a failure. Each `_free`
 *    accepts NULL.
 *  - `options` may be NULL, for the defaults.
 *  - Threads may share any object that the calls take as `const`.
 *  - Text is UTF-8. Numbers in text use a decimal point whatever the locale. */
#ifndef SLIMELM_H
#define SLIMELM_H

#include <slimelm/base.h>
#include <slimelm/evaluate.h>
#include <slimelm/events.h>
#include <slimelm/export.h>
#include <slimelm/guard.h>
#include <slimelm/model.h>
#include <slimelm/online.h>
#include <slimelm/options.h>
#include <slimelm/table.h>
#include <slimelm/train.h>
#include <slimelm/window.h>

#endif
