/* Stated limits. Past one, a call fails at once with SLIMELM_ELIMIT and names it. */
#ifndef SLM_BASE_BOUNDS_H
#define SLM_BASE_BOUNDS_H

enum {
    SLM_MAX_COLUMNS = 1000000,
    SLM_MAX_FEATURES = 1000000, /* encoded inputs */
    SLM_MAX_NODES = 1000000,
    SLM_MAX_CLASSES = 1000,
    SLM_MAX_TARGETS = 1000,
};

#endif
