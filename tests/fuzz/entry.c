/* libFuzzer's entry point. tests/fuzz/run compiles it once for each FUZZ_TARGET. */
#include "fuzz/models.h"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET fuzz_delimited
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FUZZ_TARGET(data, size);
    return 0;
}
