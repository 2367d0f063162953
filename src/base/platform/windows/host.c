#include "base/platform/host.h"

#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

size_t slm_host_cpus(void)
{
    DWORD_PTR allowed = 0, all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    /* The mask is zero if the process has threads in several groups of processors. */
    size_t count = allowed ? (size_t)__builtin_popcountll(allowed)
                           : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count ? count : 1;
}

double slm_host_memory(void)
{
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    double most = GlobalMemoryStatusEx(&memory) ? (double)memory.ullTotalPhys : INFINITY;
    /* Containers and schedulers limit memory through the job that the process is in. */
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job;
    if (!QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL))
        return most;
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY)
        most = fmin(most, (double)job.ProcessMemoryLimit);
    if (job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY)
        most = fmin(most, (double)job.JobMemoryLimit);
    return most;
}

void slm_use_huge_pages(void *block, size_t bytes)
{
    (void)block, (void)bytes;
}

/* msvcrt.dll has no locale for each thread. Most programs, Python among them, use another C library
 * and leave this one in the C locale. In one that does not, the change reaches all its threads. */
slm_locale slm_use_c_locale(void)
{
    const char *name = setlocale(LC_ALL, NULL);
    if (!name || strcmp(name, "C") == 0)
        return (slm_locale){0};
    slm_locale before = {.saved = _strdup(name),
                         .mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE)};
    setlocale(LC_ALL, "C");
    return before;
}

void slm_restore_locale(slm_locale before)
{
    if (before.saved)
        setlocale(LC_ALL, before.saved);
    if (before.mode > 0)
        _configthreadlocale(before.mode);
    free(before.saved);
}

/* The OpenBLAS that is shipped for Windows does not use OpenMP. */
int slm_set_openmp_threads(int count)
{
    return count;
}

void slm_around_fork(void (*before)(void), void (*after)(void))
{
    (void)before, (void)after;
}
