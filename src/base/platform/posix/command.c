#include "base/platform/command.h"

#include "base/platform/files.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

static void (*on_interrupt)(void);
static sigset_t allowed;

bool slm_start_command(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, with a message */
    return true;
}

bool slm_obeys_escapes(FILE *stream)
{
    const char *kind = getenv("TERM");
    return slm_is_terminal(stream) && !(kind && strcmp(kind, "dumb") == 0);
}

static void stop(int number)
{
    on_interrupt();
    signal(number, SIG_DFL);
    raise(number);
}

void slm_on_interrupt(void (*clean_up)(void))
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXCPU};
    on_interrupt = clean_up;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction before, action = {.sa_handler = stop};
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
    }
}

void slm_hold_interrupts(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &allowed);
}

void slm_allow_interrupts(void)
{
    sigprocmask(SIG_SETMASK, &allowed, NULL);
}
