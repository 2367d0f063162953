/* Statuses, messages and the version. */
#ifndef SLIMELM_BASE_H
#define SLIMELM_BASE_H

#include <stddef.h>
#include <stdint.h>

#if defined(SLIMELM_BUILDING_DLL)
#define SLIMELM_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SLIMELM_API __attribute__((visibility("default")))
#else
#define SLIMELM_API
#endif

#ifdef __cplusplus
#define SLIMELM_BEGIN extern "C" {
#define SLIMELM_END }
#else
#define SLIMELM_BEGIN
#define SLIMELM_END
#endif

SLIMELM_BEGIN

/* These numbers never change. */
typedef enum slimelm_status {
    SLIMELM_OK = 0,
    SLIMELM_EINVAL = 1,    /* a wrong argument or option */
    SLIMELM_EDATA = 2,     /* a table that cannot be read or used */
    SLIMELM_EMODEL = 3,    /* a damaged model file, or one from a newer version */
    SLIMELM_EIO = 4,       /* a file that cannot be opened, read or written */
    SLIMELM_ENOMEM = 5,    /* an allocation failed */
    SLIMELM_ELIMIT = 6,    /* past a stated limit, a budget or the machine's memory */
    SLIMELM_ENUMERIC = 7,  /* the arithmetic broke down */
    SLIMELM_ECANCELLED = 8 /* the progress callback asked to stop */
} slimelm_status;

/* Written only when a call fails. The message is one line, with no final full stop. */
typedef struct slimelm_error {
    slimelm_status status;
    char message[508];
} slimelm_error;

/* The version of the library in use, such as "0.2.0". */
SLIMELM_API const char *slimelm_version(void);

/* Frees text or bytes that the library returned. */
SLIMELM_API void slimelm_free(void *text);

SLIMELM_END

#endif
