#include "base/platform/host.h"

#include <math.h>
#include <stdint.h>
#include <sys/sysctl.h>

size_t slm_host_cpus(void)
{
    int count = 0;
    size_t size = sizeof count;
    return sysctlbyname("hw.activecpu", &count, &size, NULL, 0) == 0 && count > 0 ? (size_t)count
                                                                                  : 1;
}

double slm_host_memory(void)
{
    uint64_t bytes = 0;
    size_t size = sizeof bytes;
    return sysctlbyname("hw.memsize", &bytes, &size, NULL, 0) == 0 ? (double)bytes : INFINITY;
}

void slm_use_huge_pages(void *block, size_t bytes)
{
    (void)block, (void)bytes;
}
