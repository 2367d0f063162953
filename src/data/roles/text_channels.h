/* A channel whose readings carry stray text must not be taken for words, and so be lost. */
#ifndef SLM_DATA_ROLES_TEXT_CHANNELS_H
#define SLM_DATA_ROLES_TEXT_CHANNELS_H

#include "data/roles/assignment.h"

/* For a signal: fails if a column with no role holds readings with something around them. */
slimelm_status slm_refuse_text_channels(const slimelm_table *table, const slm_roles *roles,
                                        slm_ctx *ctx);

#endif
