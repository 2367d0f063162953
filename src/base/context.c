#include "base/context.h"

#include "base/option_values.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

const char *slimelm_version(void)
{
    return SLM_VERSION;
}

void slimelm_free(void *text)
{
    free(text);
}

static _Thread_local slm_call *innermost;

slm_ctx slm_enter(slm_call *call, const slimelm_options *options, slimelm_error *err)
{
    call->outer = innermost;
    innermost = call;
    call->options = options ? options : &slm_default_options;
    atomic_init(&call->cancelled, false);
    call->stage = "starting";
    call->fraction = 0;
    call->pool = NULL;
    call->host_locale = slm_use_c_locale();
    size_t threads = call->options->threads ? call->options->threads : slm_host_cpus();
    return (slm_ctx){.call = call, .err = err, .threads = threads, .on_call = true};
}

void slm_leave(slm_call *call)
{
    if (call->pool)
        call->dismiss(call->pool);
    innermost = call->outer;
    slm_restore_locale(call->host_locale);
}

/* Messages quote users' text. Keeps them to one line of valid UTF-8 with no terminal escapes. */
static void make_printable(char *message)
{
    char *out = message;
    for (const char *p = message; *p;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t bytes = utf8proc_iterate((const utf8proc_uint8_t *)p, -1, &code);
        p += bytes > 0 ? bytes : 1;
        code = bytes <= 0 ? '?' : utf8proc_category(code) == UTF8PROC_CATEGORY_CC ? ' ' : code;
        out += utf8proc_encode_char(code, (utf8proc_uint8_t *)out);
    }
    *out = '\0';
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

void slm_assertion_failed(const char *function, const char *condition)
{
    fprintf(stderr, "slimelm: a bug in %s: expected %s\n", function, condition);
    abort();
}

void slm_record_no_memory(slm_ctx *ctx)
{
    slm_record_error(ctx, SLIMELM_ENOMEM,
                     "out of memory, of which this process may use %.0f MB; use fewer rows, "
                     "columns or nodes",
                     slm_host_memory() / 1e6);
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
    slm_restore_locale(ctx->call->host_locale);
    options->on_note(options->note_user, note);
    ctx->call->host_locale = slm_use_c_locale();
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
        slm_restore_locale(call->host_locale);
        if (options->on_progress(options->progress_user, call->stage, call->fraction))
            atomic_store(&call->cancelled, true);
        call->host_locale = slm_use_c_locale();
    }
    if (atomic_load(&call->cancelled))
        return slm_fail(ctx, SLIMELM_ECANCELLED, "cancelled");
    return SLIMELM_OK;
}
