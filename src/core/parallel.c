#include "core/parallel.h"

#include "core/memory.h"

#include <pthread.h>
#include <time.h>

typedef struct {
    slm_task_fn *run;
    void *job;
    size_t count;
    atomic_size_t next, done;
    atomic_bool failed;
    pthread_mutex_t lock;
    pthread_cond_t one_ended;
    size_t ended; /* threads, under `lock` */
} loop;

typedef struct {
    loop *loop;
    size_t index, failed_task;
    slm_ctx ctx;
    slimelm_error err;
    slimelm_status status;
    pthread_t thread;
} worker;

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
    loop *l = self->loop;
    slm_locale before = slm_use_c_locale();
    slm_set_openmp_threads(1); /* OpenBLAS's OpenMP build asks each thread that calls it */
    while (step(self)) {
    }
    slm_restore_locale(before);
    pthread_mutex_lock(&l->lock);
    l->ended++;
    pthread_cond_signal(&l->one_ended);
    pthread_mutex_unlock(&l->lock);
    return NULL;
}

/* Whether `threads` threads have ended. Waits a twentieth of a second at most. */
static bool have_ended(loop *l, size_t threads)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 50000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&l->lock);
    while (l->ended < threads && pthread_cond_timedwait(&l->one_ended, &l->lock, &until) == 0) {
    }
    bool ended = l->ended == threads;
    pthread_mutex_unlock(&l->lock);
    return ended;
}

slimelm_status slm_parallel(slm_ctx *ctx, const char *stage, size_t count, slm_task_fn *run,
                            void *job)
{
    loop l = {.run = run,
              .job = job,
              .count = count,
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .one_ended = PTHREAD_COND_INITIALIZER};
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
    while (started > 1 && !have_ended(&l, started - 1))
        (void)slm_poll(ctx); /* the caller may still cancel */
    for (size_t i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_cond_destroy(&l.one_ended);
    pthread_mutex_destroy(&l.lock);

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
