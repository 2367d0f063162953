/* What only a program may do to its process. This is linked into the command, not the library. */
#ifndef SLM_BASE_PLATFORM_COMMAND_H
#define SLM_BASE_PLATFORM_COMMAND_H

#include <stdbool.h>
#include <stdio.h>

/* Call this first. Afterwards the arguments are UTF-8 with their wildcards expanded, the standard
 * streams pass bytes unchanged, and a terminal shows UTF-8. False if there is no memory. */
bool slm_start_command(int *argc, char ***argv);

/* Whether a stream is a terminal that obeys escape sequences. */
bool slm_obeys_escapes(FILE *stream);

/* Runs `clean_up` before Ctrl-C or a signal ends the process. It may only remove files and
 * folders. */
void slm_on_interrupt(void (*clean_up)(void));

/* An interruption waits from the first of these calls until the second. */
void slm_hold_interrupts(void);
void slm_allow_interrupts(void);

#endif
