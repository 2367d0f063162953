/* The parallel loop. Threads end with the public call, so a forked child has nothing to repair. */
#ifndef SLM_BASE_PARALLEL_H
#define SLM_BASE_PARALLEL_H

#include "base/context.h"

/* `worker` is below slm_workers(), and names scratch space that no running task shares. `ctx` is
 * quiet, and holds the task's share of the threads; or all of them, if it `lends`. */
typedef slimelm_status slm_task_fn(void *job, size_t task, size_t worker, slm_ctx *ctx);

/* Runs tasks 0 to count - 1, handing them out in order. For the same bits on any number of
 * threads, cut the work by its size alone, and let no result depend on `worker`. After a failure
 * no task starts, and the lowest task's error is returned. `stage` labels progress, or is NULL. */
slimelm_status slm_parallel(slm_ctx *ctx, const char *stage, size_t count, slm_task_fn *run,
                            void *job);

size_t slm_workers(const slm_ctx *ctx, size_t count);

typedef slimelm_status slm_span_fn(void *job, size_t first, size_t end, slm_ctx *ctx);

/* Cuts `count` items, of about `each` operations, into a span for each thread that is idle and
 * worth waking. So it is only for work that gives the same bits wherever it is cut. */
slimelm_status slm_parallel_spans(slm_ctx *ctx, size_t count, size_t each, slm_span_fn *run,
                                  void *job);

#endif
