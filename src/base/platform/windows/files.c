#include "base/platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <windows.h>

/* Others may go on writing, renaming or deleting a file that is open here, as on POSIX. */
enum { SHARED = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* Without the prefix, a folder's path must leave room within MAX_PATH for a name of 8.3 letters. */
enum { LONGEST_PLAIN_PATH = MAX_PATH - 13 };
#define LONG_PREFIX L"\\\\?\\"

typedef wchar_t wide_path[SLM_PATH_ROOM + 16];

/* A long path is made absolute and given the prefix that lifts MAX_PATH. One that is too long even
 * so, or is not UTF-8, becomes one that no file has. */
static wchar_t *widen(const char *path, wide_path out)
{
    wide_path full;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, out, SLM_PATH_ROOM))
        return wcscpy(out, L"?");
    DWORD length = GetFullPathNameW(out, SLM_PATH_ROOM, full, NULL);
    if (length >= SLM_PATH_ROOM)
        return wcscpy(out, L"?");
    if (length <= LONGEST_PLAIN_PATH)
        return out;
    if (wcsncmp(full, L"\\\\", 2) != 0)
        return wcscat(wcscpy(out, LONG_PREFIX), full);
    bool prefixed = full[2] == L'?' || full[2] == L'.';
    return prefixed ? out : wcscat(wcscpy(out, LONG_PREFIX L"UNC"), full + 1);
}

static int outcome(bool succeeded)
{
    switch (succeeded ? ERROR_SUCCESS : GetLastError()) {
    case ERROR_SUCCESS:
        return succeeded ? 0 : EIO;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_BAD_NETPATH:
        return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EBUSY;
    case ERROR_DISK_FULL:
        return ENOSPC;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_INVALID_NAME:
        return EINVAL;
    default:
        return EIO;
    }
}

const char *slm_error_text(int code)
{
    return code == EBUSY ? "It is open in another program" : strerror(code);
}

static HANDLE open_handle(const char *path, DWORD access, DWORD creation, DWORD flags)
{
    wide_path wide;
    return CreateFileW(widen(path, wide), access, SHARED, NULL, creation, flags, NULL);
}

static HANDLE open_to_ask(const char *path, DWORD access)
{
    return open_handle(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

static int describe(HANDLE handle, slm_file_facts *out)
{
    BY_HANDLE_FILE_INFORMATION file;
    DWORD type = GetFileType(handle);
    *out = (slm_file_facts){.kind = type == FILE_TYPE_PIPE ? SLM_FILE_PIPE : SLM_FILE_DEVICE};
    if (type != FILE_TYPE_DISK)
        return 0;
    if (!GetFileInformationByHandle(handle, &file))
        return outcome(false);
    *out = (slm_file_facts){.kind = file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY
                                        ? SLM_FILE_FOLDER
                                        : SLM_FILE_ORDINARY,
                            .bytes = (uint64_t)file.nFileSizeHigh << 32 | file.nFileSizeLow,
                            .device = file.dwVolumeSerialNumber,
                            .number = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow};
    return 0;
}

int slm_path_facts(const char *path, slm_file_facts *out)
{
    HANDLE handle = open_to_ask(path, FILE_READ_ATTRIBUTES);
    if (handle == INVALID_HANDLE_VALUE)
        return outcome(false);
    int code = describe(handle, out);
    CloseHandle(handle);
    return code;
}

int slm_descriptor_facts(int descriptor, slm_file_facts *out)
{
    return describe((HANDLE)_get_osfhandle(descriptor), out);
}

int slm_check_writable(const char *path)
{
    HANDLE handle = open_to_ask(path, GENERIC_WRITE);
    return outcome(handle != INVALID_HANDLE_VALUE && CloseHandle(handle));
}

static FILE *as_stream(HANDLE handle, const char *mode)
{
    if (handle == INVALID_HANDLE_VALUE) {
        errno = outcome(false);
        return NULL;
    }
    int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, mode);
    if (descriptor < 0)
        CloseHandle(handle);
    else if (!file)
        _close(descriptor);
    return file;
}

FILE *slm_open_to_read(const char *path)
{
    return as_stream(open_handle(path, GENERIC_READ, OPEN_EXISTING, 0), "rb");
}

FILE *slm_open_device(const char *path)
{
    return as_stream(open_handle(path, GENERIC_WRITE, OPEN_EXISTING, 0), "wb");
}

/* tmpfile() writes in the root of the drive, which most users may not. */
FILE *slm_open_nameless(void)
{
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
    bool named = GetTempPathW(MAX_PATH + 1, folder) && GetTempFileNameW(folder, L"slm", 0, path);
    return as_stream(named ? CreateFileW(path, GENERIC_READ | GENERIC_WRITE, SHARED, NULL,
                                         OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE, NULL)
                           : INVALID_HANDLE_VALUE,
                     "w+b");
}

/* A new file takes its permissions from its folder. */
FILE *slm_create_file(const char *path, const char *like)
{
    (void)like;
    return as_stream(open_handle(path, GENERIC_WRITE, CREATE_NEW, 0), "wb");
}

bool slm_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode);
}

int slm_sync_file(FILE *file)
{
    return outcome(FlushFileBuffers((HANDLE)_get_osfhandle(_fileno(file))));
}

int slm_rename_file(const char *from, const char *to)
{
    wide_path source, target, aside;
    slm_file_facts old;
    int code =
        outcome(MoveFileExW(widen(from, source), widen(to, target), MOVEFILE_REPLACE_EXISTING));
    if (code != EACCES || slm_path_facts(to, &old) != 0 || old.kind != SLM_FILE_ORDINARY)
        return code;
    /* A file that is open cannot be replaced, but it can be moved if its reader allows. */
    code = outcome(MoveFileExW(target, wcscat(wcscpy(aside, source), L".old"), 0));
    if (code)
        return code;
    code = outcome(MoveFileExW(source, target, 0));
    if (code)
        MoveFileExW(aside, target, 0);
    else
        DeleteFileW(aside);
    return code;
}

int slm_remove_file(const char *path)
{
    wide_path wide;
    return outcome(DeleteFileW(widen(path, wide)));
}

int slm_list_folder(const char *path, void (*take)(void *user, const char *name), void *user)
{
    wide_path wide;
    WIN32_FIND_DATAW entry;
    char name[3 * MAX_PATH];
    HANDLE folder = FindFirstFileW(wcscat(widen(path, wide), L"\\*"), &entry);
    if (folder == INVALID_HANDLE_VALUE)
        return outcome(false);
    do {
        if (WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL))
            take(user, name);
    } while (FindNextFileW(folder, &entry));
    int code = outcome(GetLastError() == ERROR_NO_MORE_FILES);
    FindClose(folder);
    return code;
}

int slm_make_folder(const char *path)
{
    wide_path wide;
    return outcome(CreateDirectoryW(widen(path, wide), NULL));
}

int slm_remove_folder(const char *path)
{
    wide_path wide;
    return outcome(RemoveDirectoryW(widen(path, wide)));
}

int slm_follow_links(const char *path, char out[static SLM_PATH_ROOM])
{
    wide_path wide;
    DWORD attributes = GetFileAttributesW(widen(path, wide)), length = 0;
    bool link =
        attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT);
    HANDLE handle = link ? open_to_ask(path, FILE_READ_ATTRIBUTES) : INVALID_HANDLE_VALUE;
    if (handle != INVALID_HANDLE_VALUE) {
        length = GetFinalPathNameByHandleW(handle, wide, SLM_PATH_ROOM, 0);
        CloseHandle(handle);
    }
    bool fits = length ? length < SLM_PATH_ROOM && WideCharToMultiByte(CP_UTF8, 0, wide, -1, out,
                                                                       SLM_PATH_ROOM, NULL, NULL)
                       : snprintf(out, SLM_PATH_ROOM, "%s", path) < SLM_PATH_ROOM;
    return fits ? 0 : ENAMETOOLONG;
}

const char *slm_file_name(const char *path)
{
    const char *name = strchr(path, '\0');
    while (name > path && !strchr("/\\:", name[-1]))
        name--;
    return name;
}

size_t slm_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && strchr("/\\", path[length - 1]) && path[length - 2] != ':')
        length--;
    return length;
}
