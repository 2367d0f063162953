/* /proc/self/cgroup names the process's group in each hierarchy, and /proc/self/mountinfo says
 * where that hierarchy's folders are. A group is also bound by every group above it. */
#include "base/platform/linux/cgroup.h"

#include "base/platform/files.h"

#include <math.h>
#include <string.h>

static FILE *open_in(const char *folder, const char *name)
{
    char path[SLM_PATH_ROOM];
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
    return fits ? slm_open_to_read(path) : NULL;
}

/* A file's first number, over its second if it has one. "max" and -1 are no limit. */
static double read_limit(const char *folder, const char *name)
{
    double amount = 0, period = 1;
    FILE *file = open_in(folder, name);
    if (!file)
        return INFINITY;
    bool limited = fscanf(file, "%lf %lf", &amount, &period) >= 1 && amount > 0 && period > 0;
    fclose(file);
    return limited ? amount / period : INFINITY;
}

/* Visits `folder`, and those above it down to a length of `top`. */
static void climb(char *folder, size_t top, slm_cgroup_limits *limits)
{
    for (char *end = strchr(folder, '\0'); end && end >= folder + top; end = strrchr(folder, '/')) {
        *end = '\0';
        limits->bytes = fmin(limits->bytes, read_limit(folder, "memory.max"));
        limits->bytes = fmin(limits->bytes, read_limit(folder, "memory.limit_in_bytes"));
        limits->cpus = fmin(limits->cpus, read_limit(folder, "cpu.max"));
        double quota = read_limit(folder, "cpu.cfs_quota_us");
        double period = isfinite(quota) ? read_limit(folder, "cpu.cfs_period_us") : INFINITY;
        if (isfinite(period))
            limits->cpus = fmin(limits->cpus, quota / period);
    }
}

static bool lists(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *p = list; (p = strstr(p, word)); p++)
        if ((p == list || p[-1] == ',') && (!p[length] || p[length] == ','))
            return true;
    return false;
}

/* `controller` is NULL for version 2, which has one hierarchy for all. */
static void read_group(const char *root, const char *controller, const char *group,
                       slm_cgroup_limits *limits)
{
    char line[SLM_PATH_ROOM], base[1024], point[1024], type[16], options[256], folder[sizeof line];
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    while (mounts && fgets(line, sizeof line, mounts)) {
        const char *rest = strstr(line, " - cgroup");
        if (!rest || sscanf(rest, " - %15s %*s %255s", type, options) != 2 ||
            sscanf(line, "%*s %*s %*s %1023s %1023s", base, point) != 2 ||
            !(controller ? lists(options, controller) : strcmp(type, "cgroup2") == 0))
            continue;
        /* A container may see only the part of the hierarchy below `base`. */
        size_t hidden = strcmp(base, "/") == 0 ? 0 : strlen(base);
        bool inside = strncmp(group, base, hidden) == 0 && strchr("/", group[hidden]);
        const char *below = inside && !strstr(group, "/..") ? group + hidden : "";
        if (snprintf(folder, sizeof folder, "%s%s%s", root, point, below) < (int)sizeof folder)
            climb(folder, strlen(root) + strlen(point), limits);
    }
    if (mounts)
        fclose(mounts);
}

slm_cgroup_limits slm_read_cgroups(const char *root)
{
    slm_cgroup_limits limits = {INFINITY, INFINITY};
    char line[SLM_PATH_ROOM];
    FILE *groups = open_in(root, "proc/self/cgroup");
    while (groups && fgets(line, sizeof line, groups)) {
        char *controllers = strchr(line, ':'),
             *group = controllers ? strchr(++controllers, ':') : 0;
        if (!group)
            continue;
        *group++ = '\0';
        group[strcspn(group, "\n")] = '\0';
        const char *wanted = lists(controllers, "memory") ? "memory"
                             : lists(controllers, "cpu")  ? "cpu"
                                                          : NULL;
        if (wanted || !*controllers)
            read_group(root, wanted, group, &limits);
    }
    if (groups)
        fclose(groups);
    return limits;
}
