/* What every internal call carries: where errors and notes go, and how many threads it may use. */
#ifndef SLM_BASE_CONTEXT_H
#define SLM_BASE_CONTEXT_H

#include "base/platform/host.h"

#include <slimelm/options.h>
#include <stdatomic.h>
#include <stdbool.h>

/* Returns from the calling function if `call` fails. */
#define SLM_TRY(call)                                                                              \
    do {                                                                                           \
        slimelm_status tried_ = (call);                                                            \
        if (tried_ != SLIMELM_OK)                                                                  \
            return tried_;                                                                         \
    } while (0)

/* Ends the process if `condition`, which no input can make false, is false: going on would give a
 * wrong answer. Every build checks it. Bad input gets slm_fail instead. */
#define SLM_ASSERT(condition) ((condition) ? (void)0 : slm_assertion_failed(__func__, #condition))
__attribute__((noreturn)) void slm_assertion_failed(const char *function, const char *condition);

/* One public call. */
typedef struct slm_call {
    struct slm_call *outer;         /* the call that this thread was already in, or NULL */
    const slimelm_options *options; /* never NULL */
    atomic_bool cancelled;
    const char *stage; /* the last progress reported */
    double fraction;
    slm_locale host_locale;
    struct slm_thread_pool *pool; /* its other threads, once a loop has needed any */
    void (*dismiss)(struct slm_thread_pool *pool);
} slm_call;

/* Copy it to change `threads` or `quiet` for a part of the work. */
typedef struct {
    slm_call *call;
    slimelm_error *err; /* may be NULL */
    size_t threads;
    const struct slm_loop *loop; /* that this is a task of, or NULL */
    /* A loop within a task may use any thread that falls idle. It then needs scratch space for all
     * the threads, where it would otherwise have its share. */
    bool lends;
    bool quiet;   /* notes and progress are dropped, as inside one fold of many */
    bool on_call; /* this is the caller's thread, so callbacks may run */
} slm_ctx;

/* Opens a public call: declares `slm_ctx *ctx`, and holds the C locale until the scope ends. */
#define SLM_ENTER(ctx, options, err)                                                               \
    __attribute__((cleanup(slm_leave))) slm_call ctx##_call;                                       \
    slm_ctx ctx##_root = slm_enter(&ctx##_call, options, err), *(ctx) = &ctx##_root

slm_ctx slm_enter(slm_call *call, const slimelm_options *options, slimelm_error *err);
void slm_leave(slm_call *call);

/* Records a message, and evaluates to `status`. A macro, so that analysers see the status. */
#define slm_fail(ctx, status, ...) (slm_record_error(ctx, status, __VA_ARGS__), (status))
#define slm_no_memory(ctx) (slm_record_no_memory(ctx), SLIMELM_ENOMEM)
void slm_record_no_memory(slm_ctx *ctx);
void slm_record_error(slm_ctx *ctx, slimelm_status status, const char *format, ...)
    SLM_PRINTF(3, 4);

/* Puts "PREFIX: " before the recorded message, and returns `status`. Does nothing on success. */
slimelm_status slm_explain(slm_ctx *ctx, slimelm_status status, const char *format, ...)
    SLM_PRINTF(3, 4);

void slm_note(slm_ctx *ctx, const char *format, ...) SLM_PRINTF(2, 3);

/* Both return SLIMELM_ECANCELLED once the caller has asked to stop. Long loops call one of them
 * every few milliseconds. `stage` must be a literal. */
slimelm_status slm_progress(slm_ctx *ctx, const char *stage, double fraction);
slimelm_status slm_poll(slm_ctx *ctx);

#endif
