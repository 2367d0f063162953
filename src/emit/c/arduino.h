/* A library for the Arduino IDE and PlatformIO. */
#ifndef SLM_EMIT_C_ARDUINO_H
#define SLM_EMIT_C_ARDUINO_H

#include "emit/c/request.h"

/* Appends a JSON object: the text of each file, by its path within the library's `folder`, which
 * may be NULL. An example or properties that were edited there are left out, so that they stay. */
slimelm_status slm_arduino_library(const slm_c_request *request, const char *folder,
                                   const char *header, const char *source, slm_text *out,
                                   slm_ctx *ctx);

#endif
