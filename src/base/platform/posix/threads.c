/* What each thread inherits from the program that hosts the library. */
#include "base/platform/host.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

static pthread_once_t once = PTHREAD_ONCE_INIT;
static locale_t c_locale;
static int (*get_openmp_threads)(void);
static void (*set_openmp_threads)(int);

static void prepare(void)
{
    /* For "C", the C libraries return a static object: this neither allocates nor fails. */
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    void *get = dlsym(RTLD_DEFAULT, "omp_get_max_threads");
    void *set = dlsym(RTLD_DEFAULT, "omp_set_num_threads");
    memcpy(&get_openmp_threads, &get, sizeof get);
    memcpy(&set_openmp_threads, &set, sizeof set);
}

slm_locale slm_use_c_locale(void)
{
    pthread_once(&once, prepare);
    return (slm_locale){.saved = uselocale(c_locale)};
}

void slm_restore_locale(slm_locale before)
{
    uselocale(before.saved);
}

int slm_set_openmp_threads(int count)
{
    pthread_once(&once, prepare);
    if (!get_openmp_threads || !set_openmp_threads)
        return count;
    int before = get_openmp_threads();
    set_openmp_threads(count);
    return before;
}

void slm_around_fork(void (*before)(void), void (*after)(void))
{
    pthread_atfork(before, after, after);
}
