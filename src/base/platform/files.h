/* Files by their UTF-8 paths. All are binary, and none is inherited by another program. Unless it
 * says otherwise, a function returns 0 or an errno. */
#ifndef SLM_BASE_PLATFORM_FILES_H
#define SLM_BASE_PLATFORM_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { SLM_PATH_ROOM = 4096 };

typedef struct {
    enum { SLM_FILE_ORDINARY, SLM_FILE_FOLDER, SLM_FILE_PIPE, SLM_FILE_DEVICE } kind;
    uint64_t bytes;
    uint64_t device, number; /* together, the same for every name of one file */
} slm_file_facts;

const char *slm_error_text(int code);

int slm_path_facts(const char *path, slm_file_facts *out);
int slm_descriptor_facts(int descriptor, slm_file_facts *out);
int slm_check_writable(const char *path);

/* These return NULL, with errno set, on failure. */
FILE *slm_open_to_read(const char *path);
FILE *slm_open_device(const char *path); /* or a pipe, to write to it */
FILE *slm_open_nameless(void);           /* to write and read back; it goes when it is closed */

/* Fails if `path` exists. The new file has the permissions of the file `like`, if there is one. */
FILE *slm_create_file(const char *path, const char *like);

/* Whether a person reads the stream as it is written. */
bool slm_is_terminal(FILE *stream);

/* Waits until what was flushed is on the disk. */
int slm_sync_file(FILE *file);

/* Takes the place of any file at `to`, in one step. */
int slm_rename_file(const char *from, const char *to);

/* Safe in a signal handler. */
int slm_remove_file(const char *path);

/* Gives `take` each name in a folder, in no set order. */
int slm_list_folder(const char *path, void (*take)(void *user, const char *name), void *user);

int slm_make_folder(const char *path);
int slm_remove_folder(const char *path); /* if it is empty */

/* The path that `path` leads to through any links. No file need be there. */
int slm_follow_links(const char *path, char out[static SLM_PATH_ROOM]);

/* The last part of a path. */
const char *slm_file_name(const char *path);

/* The length of a folder's path without the separators that end it. */
size_t slm_folder_length(const char *path);

#endif
