#include "base/platform/command.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

/* The C library's own parser of the command line, which can expand wildcards. */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expand, int *mode);

static void (*on_interrupt)(void);
static SRWLOCK interrupts = SRWLOCK_INIT;
static UINT code_page;

/* The console outlives the command. */
static void restore_console(void)
{
    if (code_page)
        SetConsoleOutputCP(code_page);
}

bool slm_start_command(int *argc, char ***argv)
{
    for (int descriptor = 0; descriptor < 3; descriptor++)
        _setmode(descriptor, _O_BINARY);
    /* A console would otherwise get a byte at a time, and so parts of characters. */
    setvbuf(stdout, NULL, _IOFBF, 1 << 16);
    code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);

    wchar_t **wide, **environment;
    if (__wgetmainargs(argc, &wide, &environment, true, &(int){0}) < 0)
        return false;
    *argv = calloc((size_t)*argc + 1, sizeof **argv);
    for (int i = 0; *argv && i < *argc; i++) {
        int bytes = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        char *word = (*argv)[i] = malloc((size_t)bytes);
        if (!word || !WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, word, bytes, NULL, NULL))
            return false;
    }
    return *argv != NULL;
}

bool slm_obeys_escapes(FILE *stream)
{
    HANDLE console = (HANDLE)_get_osfhandle(_fileno(stream));
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

/* This runs on a thread of its own, and keeps the lock until the next handler ends the process. */
static BOOL WINAPI stop(DWORD event)
{
    (void)event;
    slm_hold_interrupts();
    on_interrupt();
    restore_console();
    return FALSE;
}

void slm_on_interrupt(void (*clean_up)(void))
{
    on_interrupt = clean_up;
    SetConsoleCtrlHandler(stop, TRUE);
}

void slm_hold_interrupts(void)
{
    AcquireSRWLockExclusive(&interrupts);
}

void slm_allow_interrupts(void)
{
    ReleaseSRWLockExclusive(&interrupts);
}
