/* A loop's own thread runs its tasks, and the helpers of a thread pool join whichever loops have
 * tasks left. A thread whose loop waits for its last tasks helps the loops within those. */
#include "base/parallel.h"

#include "base/memory.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

/* Waking a thread takes longer than many loops do, so one yields this often before it sleeps. */
enum { YIELDS = 500 };

/* Fewer operations take less time than handing them to another thread. */
enum { LEAST_SPAN = 12000 };

typedef struct slm_loop loop;

/* One thread's part in one loop. */
typedef struct {
    size_t failed_task;
    slm_ctx ctx;
    slimelm_error err;
    slimelm_status status;
} worker_state;

struct slm_loop {
    slm_task_fn *run;
    void *job;
    size_t count;
    atomic_size_t next, done;
    atomic_bool failed;
    fenv_t arithmetic; /* of the loop's own thread, which may flush subnormals */
    const loop *outer;
    worker_state *worker;
    size_t workers;
    size_t taken, helping; /* workers; these and `older` are under the pool's lock */
    loop *older;
};

typedef struct helper {
    pthread_t thread;
    struct helper *next;
} helper;

typedef struct slm_thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_size_t changes;
    loop *newest;
    helper *helpers;
    size_t count, wanted, most; /* helpers: running, for all the open loops, and allowed */
    size_t waiting;             /* threads, the call's own among them */
    bool dismissed;
} thread_pool;

size_t slm_workers(const slm_ctx *ctx, size_t count)
{
    return slm_max(slm_min(ctx->threads, count), 1);
}

/* Runs one task. Returns false when there is no more to do. */
static bool run_next_task(loop *l, size_t worker)
{
    worker_state *self = &l->worker[worker];
    if (atomic_load(&l->failed))
        return false;
    size_t task = atomic_fetch_add(&l->next, 1);
    if (task >= l->count)
        return false;
    self->status = slm_poll(&self->ctx);
    if (self->status == SLIMELM_OK)
        self->status = l->run(l->job, task, worker, &self->ctx);
    if (self->status != SLIMELM_OK) {
        self->failed_task = task;
        atomic_store(&l->failed, true);
    }
    atomic_fetch_add(&l->done, 1);
    return true;
}

/* This and the next three are called with the lock held. */
static void announce(thread_pool *pool)
{
    atomic_fetch_add(&pool->changes, 1);
    pthread_cond_broadcast(&pool->changed);
}

/* For a twentieth of a second at most. */
static void await_change(thread_pool *pool)
{
    size_t seen = atomic_load(&pool->changes);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < YIELDS && atomic_load(&pool->changes) == seen; i++)
        sched_yield();
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 50000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&pool->lock);
    if (atomic_load(&pool->changes) == seen)
        pthread_cond_timedwait(&pool->changed, &pool->lock, &until);
}

/* The oldest loop that could use a thread, among those inside `within` unless that is NULL. */
static loop *neediest(const thread_pool *pool, const loop *within)
{
    loop *found = NULL;
    for (loop *l = pool->newest; l; l = l->older) {
        const loop *outer = l->outer;
        while (outer && outer != within)
            outer = outer->outer;
        if (outer == within && l->taken < l->workers && atomic_load(&l->next) < l->count &&
            !atomic_load(&l->failed))
            found = l;
    }
    return found;
}

static void help_or_wait(thread_pool *pool, const loop *within)
{
    loop *l = neediest(pool, within);
    if (!l) {
        pool->waiting++;
        await_change(pool);
        pool->waiting--;
        return;
    }
    size_t worker = l->taken++;
    l->helping++;
    pthread_mutex_unlock(&pool->lock);
    fenv_t own;
    fegetenv(&own);
    fesetenv(&l->arithmetic);
    while (run_next_task(l, worker)) {
    }
    fesetenv(&own);
    pthread_mutex_lock(&pool->lock);
    l->helping--;
    announce(pool);
}

static void *serve(void *argument)
{
    thread_pool *pool = argument;
    slm_locale before = slm_use_c_locale();
    slm_set_openmp_threads(1); /* OpenBLAS's OpenMP build asks each thread that calls it */
    pthread_mutex_lock(&pool->lock);
    while (!pool->dismissed)
        help_or_wait(pool, NULL);
    pthread_mutex_unlock(&pool->lock);
    slm_restore_locale(before);
    return NULL;
}

static void end_pool(thread_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->dismissed = true;
    announce(pool);
    pthread_mutex_unlock(&pool->lock);
    for (helper *h = pool->helpers, *next; h; h = next) {
        next = h->next;
        pthread_join(h->thread, NULL);
        free(h);
    }
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/* So that a public call within another does not double the threads. */
static void end_idle_threads(slm_call *call)
{
    for (; call; call = call->outer) {
        thread_pool *pool = call->pool;
        if (!pool)
            continue;
        pthread_mutex_lock(&pool->lock);
        bool idle = !pool->newest;
        pthread_mutex_unlock(&pool->lock);
        if (idle) {
            end_pool(pool);
            call->pool = NULL;
        }
    }
}

static slimelm_status open_loop(loop *l, slm_ctx *ctx)
{
    if (!ctx->call->pool) { /* so this is the call's only thread */
        end_idle_threads(ctx->call->outer);
        ctx->call->pool = malloc(sizeof(thread_pool));
        if (!ctx->call->pool)
            return slm_no_memory(ctx);
        *ctx->call->pool =
            (thread_pool){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
        ctx->call->dismiss = end_pool;
    }
    thread_pool *pool = ctx->call->pool;
    fegetenv(&l->arithmetic);
    pthread_mutex_lock(&pool->lock);
    l->older = pool->newest;
    pool->newest = l;
    pool->wanted += l->workers - 1;
    pool->most = slm_max(pool->most, ctx->threads - 1);
    for (; pool->count < slm_min(pool->wanted, pool->most); pool->count++) {
        helper *h = malloc(sizeof *h);
        if (!h || pthread_create(&h->thread, NULL, serve, pool) != 0) {
            free(h);
            break; /* the others do its share */
        }
        h->next = pool->helpers;
        pool->helpers = h;
    }
    announce(pool);
    pthread_mutex_unlock(&pool->lock);
    return SLIMELM_OK;
}

static void close_loop(loop *l, slm_ctx *ctx)
{
    thread_pool *pool = ctx->call->pool;
    pthread_mutex_lock(&pool->lock);
    while (l->helping) {
        pthread_mutex_unlock(&pool->lock);
        (void)slm_poll(ctx); /* the caller may still cancel */
        pthread_mutex_lock(&pool->lock);
        if (l->helping)
            help_or_wait(pool, l);
    }
    loop **link = &pool->newest;
    while (*link != l)
        link = &(*link)->older;
    *link = l->older;
    pool->wanted -= l->workers - 1;
    pthread_mutex_unlock(&pool->lock);
}

slimelm_status slm_parallel(slm_ctx *ctx, const char *stage, size_t count, slm_task_fn *run,
                            void *job)
{
    loop l = {.run = run, .job = job, .count = count, .outer = ctx->loop, .taken = 1};
    SLM_ARENA(scratch);
    l.workers = slm_workers(ctx, count);
    SLM_NEW(ctx, &scratch, l.worker, l.workers);
    for (worker_state *s = l.worker; s < l.worker + l.workers; s++) {
        s->ctx = *ctx;
        s->ctx.err = &s->err;
        s->ctx.loop = &l;
        s->ctx.threads = ctx->lends ? ctx->threads : slm_max(ctx->threads / l.workers, 1);
        s->ctx.quiet = true;
        s->ctx.on_call = ctx->on_call && s == l.worker;
    }
    if (l.workers > 1)
        SLM_TRY(open_loop(&l, ctx));
    for (bool more = true; more; more = run_next_task(&l, 0))
        if (stage && count)
            (void)slm_progress(ctx, stage, (double)atomic_load(&l.done) / (double)count);
    if (l.workers > 1)
        close_loop(&l, ctx);

    const worker_state *first = NULL;
    for (const worker_state *s = l.worker; s < l.worker + l.workers; s++)
        if (s->status != SLIMELM_OK && (!first || s->failed_task < first->failed_task))
            first = s;
    if (!first)
        return slm_poll(ctx);
    if (ctx->err)
        *ctx->err = first->err;
    return first->status;
}

/* This thread, those that wait, and those not yet started. */
static size_t available_threads(const slm_ctx *ctx)
{
    thread_pool *pool = ctx->call->pool;
    if (!pool)
        return ctx->threads;
    pthread_mutex_lock(&pool->lock);
    size_t others = pool->waiting + slm_max(pool->most, ctx->threads - 1) - pool->count;
    pthread_mutex_unlock(&pool->lock);
    return 1 + others;
}

typedef struct {
    slm_span_fn *run;
    void *job;
    size_t count, spans;
} spanning;

static slimelm_status run_span(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const spanning *s = argument;
    return s->run(s->job, task * s->count / s->spans, (task + 1) * s->count / s->spans, ctx);
}

slimelm_status slm_parallel_spans(slm_ctx *ctx, size_t count, size_t each, slm_span_fn *run,
                                  void *job)
{
    size_t spans = slm_workers(ctx, slm_min(count, slm_times(count, each) / LEAST_SPAN));
    if (spans > 1)
        spans = slm_min(spans, available_threads(ctx));
    return spans > 1 ? slm_parallel(ctx, NULL, spans, run_span, &(spanning){run, job, count, spans})
                     : run(job, 0, count, ctx);
}
