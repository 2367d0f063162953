#include "base/platform/replace.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 1000 };

/* Creates a file with a new name beside `destination`. On failure, `name` is "". */
static FILE *create_beside(const char *destination, char name[static SLM_PATH_ROOM])
{
    static atomic_uint serial;
    int folder = (int)(slm_file_name(destination) - destination);
    FILE *file = NULL;
    errno = EEXIST;
    for (int attempt = 0; !file && errno == EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
        if (snprintf(name, SLM_PATH_ROOM, "%.*s.slimelm-%ld-%u.tmp", folder, destination,
                     (long)getpid(), atomic_fetch_add(&serial, 1)) < SLM_PATH_ROOM)
            file = slm_create_file(name, destination);
        else
            errno = ENAMETOOLONG;
    }
    if (!file)
        *name = '\0';
    return file;
}

int slm_replacement_begin(slm_replacement *r, const char *path)
{
    slm_file_facts facts;
    r->file = NULL;
    *r->draft = *r->old = '\0';
    if (slm_path_facts(path, &facts) == 0 && facts.kind != SLM_FILE_ORDINARY) {
        r->file = slm_open_device(path);
    } else {
        int code = *path ? slm_follow_links(path, r->destination) : ENOENT;
        if (code)
            return code;
        r->file = create_beside(r->destination, r->draft);
    }
    return r->file ? 0 : errno;
}

int slm_replacement_write(slm_replacement *r, const void *bytes, size_t count)
{
    return fwrite(bytes, 1, count, r->file) == count ? 0 : errno ? errno : EIO;
}

int slm_replacement_finish(slm_replacement *r)
{
    int code = 0;
    if (!r->file)
        return 0;
    if (fflush(r->file) != 0 || ferror(r->file))
        code = errno ? errno : EIO;
    else if (*r->draft)
        code = slm_sync_file(r->file);
    if (fclose(r->file) != 0 && !code)
        code = errno;
    r->file = NULL;
    return code;
}

static int set_aside(slm_replacement *r)
{
    FILE *place = create_beside(r->destination, r->old);
    if (!place)
        return errno;
    fclose(place);
    int code = slm_rename_file(r->destination, r->old);
    if (code) {
        slm_remove_file(r->old);
        *r->old = '\0';
    }
    return code == ENOENT ? 0 : code;
}

/* Only the last rename is final by itself, so the files before it are kept until it succeeds. */
static int put_in_place(slm_replacement *r, size_t count, size_t at, size_t *failed)
{
    if (at == count)
        return 0;
    slm_replacement *one = &r[at];
    if (!*one->draft)
        return put_in_place(r, count, at + 1, failed);
    *failed = at;
    int code = at + 1 < count ? set_aside(one) : 0;
    if (!code)
        code = slm_rename_file(one->draft, one->destination);
    if (!code) {
        *one->draft = '\0';
        code = put_in_place(r, count, at + 1, failed);
        if (code && !*one->old)
            slm_remove_file(one->destination);
    }
    if (*one->old && code)
        slm_rename_file(one->old, one->destination);
    else if (*one->old)
        slm_remove_file(one->old);
    return code;
}

int slm_replacement_commit(slm_replacement *replacements, size_t count, size_t *failed)
{
    int code = 0;
    for (size_t i = 0; i < count && !code; i++)
        code = slm_replacement_finish(&replacements[ *failed = i]);
    if (!code)
        code = put_in_place(replacements, count, 0, failed);
    for (size_t i = 0; i < count; i++)
        slm_replacement_abandon(&replacements[i]);
    return code;
}

void slm_replacement_abandon(slm_replacement *r)
{
    if (r->file)
        fclose(r->file);
    if (*r->draft)
        slm_remove_file(r->draft);
    r->file = NULL;
    *r->draft = '\0';
}
