#include "core/parallel.h"

#include "core/memory.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>

typedef struct {
    slm_task_fn *run;
    void *job;
    size_t count;
    atomic_size_t next, done;
    atomic_bool failed;
} loop;

typedef struct {
    loop *loop;
    size_t index, failed_task;
    slm_ctx ctx;
    slimelm_error err;
    slimelm_status status;
    pthread_t thread;
} worker;

size_t slm_available_cpus(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return slm_max((size_t)CPU_COUNT(&allowed), 1);
}

size_t slm_workers(const slm_ctx *ctx, size_t count)
{
    return slm_max(slm_min(ctx->threads, count), 1);
}

/* Runs one task. Returns false when there is no more to do. */
static bool step(worker *self)
{
    loop *l = self->loop;
    if (atomic_load(&l->failed))
        return false;
    size_t task = atomic_fetch_add(&l->next, 1);
    if (task >= l->count)
        return false;
    self->status = slm_poll(&self->ctx);
    if (self->status == SLIMELM_OK)
        self->status = l->run(l->job, task, self->index, &self->ctx);
    if (self->status != SLIMELM_OK) {
        self->failed_task = task;
        atomic_store(&l->failed, true);
    }
    atomic_fetch_add(&l->done, 1);
    return true;
}

static void *work(void *argument)
{
    worker *self = argument;
    uselocale(self->ctx.call->c_locale);
    while (step(self)) {
    }
    return NULL;
}

/* Waits for a worker, still giving the caller the chance to cancel. */
static void join(worker *other, slm_ctx *ctx)
{
    for (;;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += 50000000;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
        if (pthread_timedjoin_np(other->thread, NULL, &until) == 0)
            return;
        (void)slm_poll(ctx);
    }
}

slimelm_status slm_parallel(slm_ctx *ctx, const char *stage, size_t count, slm_task_fn *run,
                            void *job)
{
    loop l = {.run = run, .job = job, .count = count};
    size_t wanted = slm_workers(ctx, count), started = 1;
    SLM_ARENA(scratch);
    worker *workers;
    SLM_NEW(ctx, &scratch, workers, wanted);
    for (size_t i = 0; i < wanted; i++) {
        workers[i] = (worker){.loop = &l, .index = i, .ctx = *ctx};
        workers[i].ctx.err = &workers[i].err;
        workers[i].ctx.threads = slm_max(ctx->threads / wanted, 1);
        workers[i].ctx.quiet = true;
        workers[i].ctx.on_call = ctx->on_call && i == 0;
    }
    /* If the system refuses a thread, the others do its share. */
    while (started < wanted &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;

    for (bool more = true; more; more = step(&workers[0]))
        if (stage && count)
            (void)slm_progress(ctx, stage, (double)atomic_load(&l.done) / (double)count);
    for (size_t i = 1; i < started; i++)
        join(&workers[i], ctx);

    const worker *first = NULL;
    for (size_t i = 0; i < started; i++)
        if (workers[i].status != SLIMELM_OK &&
            (!first || workers[i].failed_task < first->failed_task))
            first = &workers[i];
    if (!first)
        return slm_poll(ctx);
    if (ctx->err)
        *ctx->err = first->err;
    return first->status;
}
