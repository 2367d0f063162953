/* What an export would replace. */
#ifndef SLM_EXPORT_C_EARLIER_H
#define SLM_EXPORT_C_EARLIER_H

#include "export/c/request.h"

/* Looks at the file at `path`, which `header` is to replace. Notes a change of interface if it is
 * an earlier export. Refuses any other file, unless the user `named` it. */
slimelm_status slm_c_check_earlier(const slm_c_request *request, const char *path, bool named,
                                   const char *header, slm_ctx *ctx);

#endif
