/* As it loads, OpenBLAS starts a thread for each CPU that the process may use, and they spin for a
 * while. The command never uses them, and they would exceed --threads. OPENBLAS_NUM_THREADS cannot
 * be set early enough, since the C library resets the environment just before. So the process is
 * held to one CPU while the libraries start, and released before `main`. */
#include <sched.h>
#include <stdbool.h>

static cpu_set_t allowed;
static bool held;

static void hold(void)
{
    int cpu = sched_getcpu();
    if (cpu < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    held = sched_setaffinity(0, sizeof one, &one) == 0;
}

/* This runs before any shared library's constructor, and the program's own run after them all. */
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = hold;

__attribute__((constructor)) static void release(void)
{
    if (held)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
