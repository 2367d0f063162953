/* Options, set by name, so that a new one never breaks a compiled caller. */
#ifndef SLIMELM_OPTIONS_H
#define SLIMELM_OPTIONS_H

#include <slimelm/base.h>

SLIMELM_BEGIN

typedef struct slimelm_options slimelm_options;

/* Returns the defaults, or NULL if there is no memory. */
SLIMELM_API slimelm_options *slimelm_options_create(void);
SLIMELM_API void slimelm_options_free(slimelm_options *options);

/* Sets the option that the command spells --NAME, as in ("nodes", "210"). A flag takes "yes" or
 * "no". A NULL value restores the default. Both strings are copied. */
SLIMELM_API slimelm_status slimelm_options_set(slimelm_options *options, const char *name,
                                               const char *value, slimelm_error *err);

/* Every option, as a JSON array of objects with `name`, `group`, `help` and `argument` (null for
 * a flag; "a|b" for a choice). Free it with slimelm_free. */
SLIMELM_API slimelm_status slimelm_options_describe(char **json, slimelm_error *err);

/* An error or a note in parts, for a caller that has its own names for options. It is a JSON array,
 * freed with slimelm_free, of strings, which are plain text, and of objects: an `option`, with a
 * `value` if the message gives it one ("yes" for a flag), or a `command` such as "update". */
SLIMELM_API slimelm_status slimelm_message_parts(const char *message, char **json,
                                                 slimelm_error *err);

/* Callbacks run only on the thread that called the library. */

/* Told of long work, with a fraction from 0 to 1. Return non-zero to cancel the call. */
typedef int slimelm_progress_fn(void *user, const char *stage, double fraction);
SLIMELM_API void slimelm_options_on_progress(slimelm_options *options, slimelm_progress_fn *fn,
                                             void *user);

/* Told what a user should know, such as a column that was left out. */
typedef void slimelm_note_fn(void *user, const char *note);
SLIMELM_API void slimelm_options_on_note(slimelm_options *options, slimelm_note_fn *fn, void *user);

SLIMELM_END

#endif
