/* Bytes as a file that a reader can open by its path, with nothing left on disk. */
#ifndef SLM_TESTS_TABLE_FILES_H
#define SLM_TESTS_TABLE_FILES_H

#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    char path[32];
} memory_file;

static inline memory_file memory_file_open(const void *data, size_t size)
{
    memory_file file = {.descriptor = memfd_create("table", MFD_CLOEXEC)};
    if (file.descriptor < 0 || (size && write(file.descriptor, data, size) != (ssize_t)size))
        abort();
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

static inline void memory_file_close(memory_file *file)
{
    close(file->descriptor);
}

#endif
