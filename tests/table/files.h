/* Bytes as a file that a reader can open by its path. On Linux, nothing reaches the disk. */
#ifndef SLM_TESTS_TABLE_FILES_H
#define SLM_TESTS_TABLE_FILES_H

#include "base/platform/files.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

typedef struct {
    FILE *stream;
    char path[48];
} memory_file;

static inline memory_file memory_file_open(const void *data, size_t size)
{
    memory_file file;
#ifdef __linux__
    int descriptor = memfd_create("table", MFD_CLOEXEC);
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", descriptor);
    file.stream = fdopen(descriptor, "w");
#else
    static int count;
    snprintf(file.path, sizeof file.path, "table-%d-%d", (int)getpid(), count++);
    file.stream = slm_create_file(file.path, "");
#endif
    if (!file.stream || (size && !fwrite(data, size, 1, file.stream)) || fflush(file.stream) != 0)
        abort();
    return file;
}

static inline void memory_file_close(memory_file *file)
{
    if (file->stream)
        fclose(file->stream);
#ifndef __linux__
    slm_remove_file(file->path);
#endif
}

#endif
