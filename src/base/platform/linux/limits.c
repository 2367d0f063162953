#include "base/platform/host.h"
#include "base/platform/linux/cgroup.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Read once, since that takes longer than a small prediction. */
static pthread_once_t once = PTHREAD_ONCE_INIT;
static slm_cgroup_limits group;

static void read_group(void)
{
    group = slm_read_cgroups("");
}

size_t slm_host_cpus(void)
{
    pthread_once(&once, read_group);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (size_t)fmax(fmin(CPU_COUNT(&allowed), ceil(group.cpus)), 1);
}

double slm_host_memory(void)
{
    pthread_once(&once, read_group);
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit limit; /* no limit is the largest number */
    if (getrlimit(RLIMIT_AS, &limit) == 0)
        bytes = fmin(bytes, (double)limit.rlim_cur);
    if (getrlimit(RLIMIT_DATA, &limit) == 0)
        bytes = fmin(bytes, (double)limit.rlim_cur);
    return fmin(bytes, group.bytes);
}

void slm_use_huge_pages(void *block, size_t bytes)
{
    const size_t page = (size_t)2 << 20, skip = (page - (uintptr_t)block % page) % page;
    if (bytes >= skip + page) /* only advice, so a refusal does not matter */
        (void)madvise((char *)block + skip, (bytes - skip) / page * page, MADV_HUGEPAGE);
}
