/* A checksum in a file's last line, by which a later export knows whether the file was edited.
 * It ignores white space, so other line ends or indents are no edit. */
#ifndef SLM_EMIT_C_SEAL_H
#define SLM_EMIT_C_SEAL_H

#include "base/text.h"

typedef enum { SLM_UNSEALED, SLM_UNEDITED, SLM_EDITED } slm_seal_state;

/* Appends the checksum, between the marks of a comment. */
void slm_seal(slm_text *text, const char *open, const char *close);

slm_seal_state slm_seal_state_of(const char *text);

#endif
