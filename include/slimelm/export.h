/* Models as C source or ONNX. */
#ifndef SLIMELM_EXPORT_H
#define SLIMELM_EXPORT_H

#include <slimelm/model.h>

SLIMELM_BEGIN

SLIMELM_END

#endif
