/* The machine and the process that the library runs in. */
#ifndef SLM_BASE_PLATFORM_HOST_H
#define SLM_BASE_PLATFORM_HOST_H

#include <stddef.h>

/* Has the compiler check a format. To MinGW, plain `printf` means Microsoft's old dialect. */
#if defined(__MINGW32__) && !defined(__clang__)
#define SLM_PRINTF(format, first) __attribute__((__format__(__gnu_printf__, format, first)))
#else
#define SLM_PRINTF(format, first) __attribute__((__format__(__printf__, format, first)))
#endif

/* The processors and the bytes of memory that this process may use, within any limits on it. */
size_t slm_host_cpus(void);
double slm_host_memory(void);

/* For a large block that will be written throughout: asks for huge pages, which fault in faster. */
void slm_use_huge_pages(void *block, size_t bytes);

/* What a thread's locale was. */
typedef struct {
    void *saved;
    int mode;
} slm_locale;

/* Puts this thread in the C locale, until the result is given to slm_restore_locale. */
slm_locale slm_use_c_locale(void);
void slm_restore_locale(slm_locale before);

/* Sets how many threads OpenMP gives to work started on this thread, and returns the old number.
 * Does nothing unless some library has brought OpenMP into the process. */
int slm_set_openmp_threads(int count);

/* Runs `before` ahead of every fork, and `after` in both processes. */
void slm_around_fork(void (*before)(void), void (*after)(void));

#endif
