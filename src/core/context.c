#include "core/context.h"

#include "core/options.h"
#include "core/parallel.h"
#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *slimelm_version(void)
{
    return SLM_VERSION;
}

void slimelm_free(void *text)
{
    free(text);
}

slm_ctx slm_enter(slm_call *call, const slimelm_options *options, slimelm_error *err)
{
    call->options = options ? options : &slm_default_options;
    atomic_init(&call->cancelled, false);
    call->stage = "starting";
    call->fraction = 0;
    /* For "C", glibc and musl return a static object: this neither allocates nor fails. */
    call->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    call->host_locale = uselocale(call->c_locale);
    size_t threads = call->options->threads ? call->options->threads : slm_available_cpus();
    return (slm_ctx){.call = call, .err = err, .threads = threads, .on_call = true};
}

void slm_leave(slm_call *call)
{
    uselocale(call->host_locale);
    if (call->c_locale)
        freelocale(call->c_locale);
}

/* Messages quote users' text. Keeps them to one line of valid UTF-8 with no terminal escapes. */
static void make_printable(char *message)
{
    size_t length = strlen(message);
    for (size_t i = 0; i < length;) {
        size_t bytes = slm_utf8_length(message + i, length - i);
        if (bytes == 0)
            message[i] = '?';
        else if ((unsigned char)message[i] < ' ' || message[i] == 0x7f)
            message[i] = ' ';
        i += bytes ? bytes : 1;
    }
}

void slm_record_error(slm_ctx *ctx, slimelm_status status, const char *format, ...)
{
    if (!ctx->err)
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(ctx->err->message, sizeof ctx->err->message, format, args);
    va_end(args);
    make_printable(ctx->err->message);
    ctx->err->status = status;
}

slimelm_status slm_explain(slm_ctx *ctx, slimelm_status status, const char *format, ...)
{
    if (status == SLIMELM_OK || !ctx->err)
        return status;
    slimelm_error cause = *ctx->err;
    char prefix[256];
    va_list args;
    va_start(args, format);
    vsnprintf(prefix, sizeof prefix, format, args);
    va_end(args);
    return slm_fail(ctx, status, "%s: %s", prefix, cause.message);
}

void slm_note(slm_ctx *ctx, const char *format, ...)
{
    const slimelm_options *options = ctx->call->options;
    if (ctx->quiet || !ctx->on_call || !options->on_note)
        return;
    char note[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(note, sizeof note, format, args);
    va_end(args);
    make_printable(note);
    uselocale(ctx->call->host_locale);
    options->on_note(options->note_user, note);
    uselocale(ctx->call->c_locale);
}

slimelm_status slm_progress(slm_ctx *ctx, const char *stage, double fraction)
{
    if (ctx->on_call && !ctx->quiet) {
        ctx->call->stage = stage;
        ctx->call->fraction = fraction;
    }
    return slm_poll(ctx);
}

slimelm_status slm_poll(slm_ctx *ctx)
{
    slm_call *call = ctx->call;
    const slimelm_options *options = call->options;
    if (ctx->on_call && options->on_progress && !atomic_load(&call->cancelled)) {
        uselocale(call->host_locale);
        if (options->on_progress(options->progress_user, call->stage, call->fraction))
            atomic_store(&call->cancelled, true);
        uselocale(call->c_locale);
    }
    if (atomic_load(&call->cancelled))
        return slm_fail(ctx, SLIMELM_ECANCELLED, "cancelled");
    return SLIMELM_OK;
}
