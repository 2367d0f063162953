#include "base/platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; /* as in Linux */

static int outcome(int result)
{
    return result == 0 ? 0 : errno;
}

const char *slm_error_text(int code)
{
    return strerror(code);
}

static int describe(int result, const struct stat *file, slm_file_facts *out)
{
    if (result == 0)
        *out = (slm_file_facts){.kind = S_ISREG(file->st_mode)   ? SLM_FILE_ORDINARY
                                        : S_ISDIR(file->st_mode) ? SLM_FILE_FOLDER
                                        : S_ISFIFO(file->st_mode) || S_ISSOCK(file->st_mode)
                                            ? SLM_FILE_PIPE
                                            : SLM_FILE_DEVICE,
                                .bytes = (uint64_t)file->st_size,
                                .device = (uint64_t)file->st_dev,
                                .number = file->st_ino};
    return outcome(result);
}

int slm_path_facts(const char *path, slm_file_facts *out)
{
    struct stat file;
    return describe(stat(path, &file), &file, out);
}

int slm_descriptor_facts(int descriptor, slm_file_facts *out)
{
    struct stat file;
    return describe(fstat(descriptor, &file), &file, out);
}

int slm_check_writable(const char *path)
{
    return outcome(access(path, W_OK));
}

FILE *slm_open_to_read(const char *path)
{
    return fopen(path, "rbe");
}

FILE *slm_open_device(const char *path)
{
    return fopen(path, "wbe");
}

FILE *slm_open_nameless(void)
{
    return tmpfile();
}

FILE *slm_create_file(const char *path, const char *like)
{
    struct stat old;
    FILE *file = fopen(path, "wbxe");
    if (file && stat(like, &old) == 0)
        (void)fchmod(fileno(file), old.st_mode & 0777); /* some file systems have no modes */
    return file;
}

bool slm_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

int slm_sync_file(FILE *file)
{
#ifdef F_FULLFSYNC /* on macOS, fsync leaves the bytes in the drive's own cache */
    if (fcntl(fileno(file), F_FULLFSYNC) != -1) /* not every file system has it */
        return 0;
#endif
    return fsync(fileno(file)) == 0 || errno == EINVAL ? 0 : errno;
}

int slm_rename_file(const char *from, const char *to)
{
    return outcome(rename(from, to));
}

int slm_remove_file(const char *path)
{
    return outcome(unlink(path));
}

int slm_list_folder(const char *path, void (*take)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    for (const struct dirent *entry; errno = 0, entry = readdir(folder);)
        take(user, entry->d_name);
    int code = errno;
    closedir(folder);
    return code;
}

int slm_make_folder(const char *path)
{
    return outcome(mkdir(path, 0777));
}

int slm_remove_folder(const char *path)
{
    return outcome(rmdir(path));
}

int slm_follow_links(const char *path, char out[static SLM_PATH_ROOM])
{
    char target[SLM_PATH_ROOM];
    size_t folder = 0;
    for (int links = 0; links <= MOST_LINKS; links++) {
        if (folder + strlen(path) >= SLM_PATH_ROOM)
            return ENAMETOOLONG;
        memcpy(out + folder, path, strlen(path) + 1);
        ssize_t length = readlink(out, target, sizeof target - 1);
        if (length <= 0)
            return 0;
        target[length] = '\0';
        path = target;
        folder = *target == '/' ? 0 : (size_t)(slm_file_name(out) - out);
    }
    return ELOOP;
}

const char *slm_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

size_t slm_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length;
}
