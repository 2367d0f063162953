#include "output.h"

#include "console.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char temporary[PATH_MAX], destination[PATH_MAX];
static volatile sig_atomic_t unfinished;

void cli_discard_output(void)
{
    if (unfinished)
        unlink(temporary);
    unfinished = 0;
}

static void stop(int number)
{
    cli_discard_output();
    signal(number, SIG_DFL);
    raise(number);
}

void cli_catch_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXCPU};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction before, action = {.sa_handler = stop};
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, with a message */
}

bool cli_is_standard_stream(const char *path)
{
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static slimelm_status cannot_write(cli_call *call, const char *path, int code)
{
    return cli_fail(call, SLIMELM_EIO, "cannot write %s: %s",
                    cli_is_standard_stream(path) ? "standard output" : path, strerror(code));
}

static bool is_same_file(const char *input, const struct stat *output)
{
    struct stat file;
    return (cli_is_standard_stream(input) ? fstat(STDIN_FILENO, &file) : stat(input, &file)) == 0 &&
           file.st_dev == output->st_dev && file.st_ino == output->st_ino;
}

static bool is_input(const cli_call *call, const struct stat *output)
{
    for (size_t i = call->command->rewrites; i < CLI_MAX_OPERANDS; i++)
        if (call->operands[i] && is_same_file(call->operands[i], output))
            return true;
    for (size_t i = 0; i < CLI_MAX_FLAGS; i++) {
        const cli_flag *flag = &call->command->flags[i];
        if (flag->argument && strcmp(flag->argument, "DATA") == 0 && cli_value(call, flag->name) &&
            is_same_file(cli_value(call, flag->name), output))
            return true;
    }
    return false;
}

/* Puts `name` in place of the last part of `path`. */
static int beside(const char *path, const char *name, char out[static PATH_MAX])
{
    const char *slash = *name == '/' ? NULL : strrchr(path, '/');
    int length = snprintf(out, PATH_MAX, "%.*s%s", slash ? (int)(slash - path + 1) : 0, path, name);
    return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* Names the file that `path` leads to, which need not exist, and a temporary one beside it.
 * Returns 0 or an errno. */
static int choose_names(const char *path)
{
    char target[PATH_MAX], next[PATH_MAX];
    int code = *path ? beside("", path, destination) : ENOENT;
    ssize_t length;
    for (int links = 0; !code && (length = readlink(destination, target, PATH_MAX - 1)) > 0;) {
        target[length] = '\0';
        code = ++links > 40 ? ELOOP : beside(destination, target, next);
        if (!code)
            memcpy(destination, next, sizeof destination);
    }
    return code ? code : beside(destination, ".slimelm-XXXXXX", temporary);
}

/* Returns a descriptor, or -1 with errno set. */
static int create_temporary(const char *path)
{
    if ((errno = choose_names(path)) != 0)
        return -1;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int fd = mkostemp(temporary, O_CLOEXEC);
    unfinished = fd >= 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fd;
}

slimelm_status cli_check_output(cli_call *call, const char *path)
{
    struct stat old;
    if (cli_is_standard_stream(path))
        return SLIMELM_OK;
    if (stat(path, &old) == 0) {
        if (S_ISDIR(old.st_mode) || access(path, W_OK) != 0)
            return cannot_write(call, path, S_ISDIR(old.st_mode) ? EISDIR : errno);
        if (!S_ISREG(old.st_mode))
            return SLIMELM_OK;
        if (is_input(call, &old))
            return cli_fail(call, SLIMELM_EINVAL, "%s is an input, and the output would replace it",
                            path);
    } else if (errno != ENOENT) {
        return cannot_write(call, path, errno);
    }
    int fd = create_temporary(path);
    if (fd < 0)
        return cannot_write(call, path, errno);
    close(fd);
    cli_discard_output();
    return SLIMELM_OK;
}

slimelm_status cli_open_output(cli_call *call, const char *path, FILE **out)
{
    cli_clear_progress();
    *out = stdout;
    if (cli_is_standard_stream(path))
        return SLIMELM_OK;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int fd =
        exists && !S_ISREG(old.st_mode) ? open(path, O_WRONLY | O_CLOEXEC) : create_temporary(path);
    if (fd < 0)
        return cannot_write(call, path, errno);
    mode_t mask = umask(0);
    umask(mask);
    if (unfinished)
        (void)fchmod(fd, exists ? old.st_mode & 0777 : 0666 & ~mask);
    *out = cli_need(fdopen(fd, "w"));
    return SLIMELM_OK;
}

slimelm_status cli_close_output(cli_call *call, const char *path, FILE *file)
{
    int code = 0;
    if (fflush(file) != 0 || ferror(file))
        code = errno ? errno : EIO;
    if (!code && unfinished && fsync(fileno(file)) != 0 && errno != EINVAL)
        code = errno;
    if (file != stdout && fclose(file) != 0 && !code)
        code = errno;
    if (!code && unfinished && rename(temporary, destination) != 0)
        code = errno;
    if (code) {
        cli_discard_output();
        return cannot_write(call, path, code);
    }
    unfinished = 0;
    return SLIMELM_OK;
}

slimelm_status cli_write_output(cli_call *call, const char *path, const void *bytes, size_t count)
{
    FILE *file;
    CLI_TRY(cli_open_output(call, path, &file));
    fwrite(bytes, 1, count, file);
    return cli_close_output(call, path, file);
}

slimelm_status cli_save_model(cli_call *call, const char *path)
{
    CLI_AUTO char *text = NULL;
    CLI_TRY(slimelm_model_to_json(call->model, &text, &call->err));
    return cli_write_output(call, path, text, strlen(text));
}
