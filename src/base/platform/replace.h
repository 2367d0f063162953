/* Replacing files so that they are all whole and new, or all as they were. The new text is written
 * beside each file, flushed to disk and renamed. A link is followed, and an existing file's
 * permissions are kept. A device or pipe is written directly. Functions return 0 or an errno. */
#ifndef SLM_BASE_PLATFORM_REPLACE_H
#define SLM_BASE_PLATFORM_REPLACE_H

#include "base/platform/files.h"

/* Zero is one that has not begun. */
typedef struct {
    FILE *file; /* where to write */
    char destination[SLM_PATH_ROOM];
    char draft[SLM_PATH_ROOM]; /* the unfinished file, or "" */
    char old[SLM_PATH_ROOM];   /* where the file that was there waits during a commit, or "" */
} slm_replacement;

int slm_replacement_begin(slm_replacement *replacement, const char *path);

/* These two give the reason for a failure while errno still holds it. Finishing closes the file and
 * waits for the disk, so that only the renaming is left; a commit does it if need be. */
int slm_replacement_write(slm_replacement *replacement, const void *bytes, size_t count);
int slm_replacement_finish(slm_replacement *replacement);

/* Puts `count` replacements in place together. On failure, `*failed` says which one was the cause.
 */
int slm_replacement_commit(slm_replacement *replacements, size_t count, size_t *failed);

/* Closes and removes an unfinished file. Does nothing after a commit. */
void slm_replacement_abandon(slm_replacement *replacement);

#endif
