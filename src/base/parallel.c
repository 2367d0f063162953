/* A loop's own thread runs its tasks, and a crew of helpers takes seats in whichever loops have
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

typedef struct {
    size_t failed_task;
    slm_ctx ctx;
    slimelm_error err;
    slimelm_status status;
} seat;

struct slm_loop {
    slm_task_fn *run;
    void *job;
    size_t count;
    atomic_size_t next, done;
    atomic_bool failed;
    fenv_t arithmetic; /* of the loop's own thread, which may flush subnormals */
    const loop *outer;
    seat *seat;
    size_t seats;
    size_t taken, helping; /* seats, under the crew's lock, as is the next */
    loop *older;
};

typedef struct helper {
    pthread_t thread;
    struct helper *next;
} helper;

typedef struct slm_crew {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_size_t changes;
    loop *newest;
    helper *helpers;
    size_t count, wanted, most; /* helpers: running, for all the open loops, and allowed */
    size_t waiting;             /* threads, the call's own among them */
    bool dismissed;
} crew;

size_t slm_workers(const slm_ctx *ctx, size_t count)
{
    return slm_max(slm_min(ctx->threads, count), 1);
}

/* Runs one task. Returns false when there is no more to do. */
static bool step(loop *l, size_t worker)
{
    seat *self = &l->seat[worker];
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
static void announce(crew *c)
{
    atomic_fetch_add(&c->changes, 1);
    pthread_cond_broadcast(&c->changed);
}

/* For a twentieth of a second at most. */
static void await_change(crew *c)
{
    size_t seen = atomic_load(&c->changes);
    pthread_mutex_unlock(&c->lock);
    for (size_t i = 0; i < YIELDS && atomic_load(&c->changes) == seen; i++)
        sched_yield();
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += 50000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&c->lock);
    if (atomic_load(&c->changes) == seen)
        pthread_cond_timedwait(&c->changed, &c->lock, &until);
}

/* The oldest loop that could use a thread, among those inside `within` unless that is NULL. */
static loop *neediest(const crew *c, const loop *within)
{
    loop *found = NULL;
    for (loop *l = c->newest; l; l = l->older) {
        const loop *outer = l->outer;
        while (outer && outer != within)
            outer = outer->outer;
        if (outer == within && l->taken < l->seats && atomic_load(&l->next) < l->count &&
            !atomic_load(&l->failed))
            found = l;
    }
    return found;
}

static void help_or_wait(crew *c, const loop *within)
{
    loop *l = neediest(c, within);
    if (!l) {
        c->waiting++;
        await_change(c);
        c->waiting--;
        return;
    }
    size_t worker = l->taken++;
    l->helping++;
    pthread_mutex_unlock(&c->lock);
    fenv_t own;
    fegetenv(&own);
    fesetenv(&l->arithmetic);
    while (step(l, worker)) {
    }
    fesetenv(&own);
    pthread_mutex_lock(&c->lock);
    l->helping--;
    announce(c);
}

static void *serve(void *argument)
{
    crew *c = argument;
    slm_locale before = slm_use_c_locale();
    slm_set_openmp_threads(1); /* OpenBLAS's OpenMP build asks each thread that calls it */
    pthread_mutex_lock(&c->lock);
    while (!c->dismissed)
        help_or_wait(c, NULL);
    pthread_mutex_unlock(&c->lock);
    slm_restore_locale(before);
    return NULL;
}

static void dismiss(crew *c)
{
    pthread_mutex_lock(&c->lock);
    c->dismissed = true;
    announce(c);
    pthread_mutex_unlock(&c->lock);
    for (helper *h = c->helpers, *next; h; h = next) {
        next = h->next;
        pthread_join(h->thread, NULL);
        free(h);
    }
    pthread_cond_destroy(&c->changed);
    pthread_mutex_destroy(&c->lock);
    free(c);
}

static slimelm_status open_loop(loop *l, slm_ctx *ctx)
{
    if (!ctx->call->crew) { /* so this is the call's only thread */
        ctx->call->crew = malloc(sizeof(crew));
        if (!ctx->call->crew)
            return slm_no_memory(ctx);
        *ctx->call->crew =
            (crew){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
        ctx->call->dismiss = dismiss;
    }
    crew *c = ctx->call->crew;
    fegetenv(&l->arithmetic);
    pthread_mutex_lock(&c->lock);
    l->older = c->newest;
    c->newest = l;
    c->wanted += l->seats - 1;
    c->most = slm_max(c->most, ctx->threads - 1);
    for (; c->count < slm_min(c->wanted, c->most); c->count++) {
        helper *h = malloc(sizeof *h);
        if (!h || pthread_create(&h->thread, NULL, serve, c) != 0) {
            free(h);
            break; /* the others do its share */
        }
        h->next = c->helpers;
        c->helpers = h;
    }
    announce(c);
    pthread_mutex_unlock(&c->lock);
    return SLIMELM_OK;
}

static void close_loop(loop *l, slm_ctx *ctx)
{
    crew *c = ctx->call->crew;
    pthread_mutex_lock(&c->lock);
    while (l->helping) {
        pthread_mutex_unlock(&c->lock);
        (void)slm_poll(ctx); /* the caller may still cancel */
        pthread_mutex_lock(&c->lock);
        if (l->helping)
            help_or_wait(c, l);
    }
    loop **link = &c->newest;
    while (*link != l)
        link = &(*link)->older;
    *link = l->older;
    c->wanted -= l->seats - 1;
    pthread_mutex_unlock(&c->lock);
}

slimelm_status slm_parallel(slm_ctx *ctx, const char *stage, size_t count, slm_task_fn *run,
                            void *job)
{
    loop l = {.run = run, .job = job, .count = count, .outer = ctx->loop, .taken = 1};
    SLM_ARENA(scratch);
    l.seats = slm_workers(ctx, count);
    SLM_NEW(ctx, &scratch, l.seat, l.seats);
    for (seat *s = l.seat; s < l.seat + l.seats; s++) {
        s->ctx = *ctx;
        s->ctx.err = &s->err;
        s->ctx.loop = &l;
        s->ctx.threads = ctx->lends ? ctx->threads : slm_max(ctx->threads / l.seats, 1);
        s->ctx.quiet = true;
        s->ctx.on_call = ctx->on_call && s == l.seat;
    }
    if (l.seats > 1)
        SLM_TRY(open_loop(&l, ctx));
    for (bool more = true; more; more = step(&l, 0))
        if (stage && count)
            (void)slm_progress(ctx, stage, (double)atomic_load(&l.done) / (double)count);
    if (l.seats > 1)
        close_loop(&l, ctx);

    const seat *first = NULL;
    for (const seat *s = l.seat; s < l.seat + l.seats; s++)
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
    crew *c = ctx->call->crew;
    if (!c)
        return ctx->threads;
    pthread_mutex_lock(&c->lock);
    size_t others = c->waiting + slm_max(c->most, ctx->threads - 1) - c->count;
    pthread_mutex_unlock(&c->lock);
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
