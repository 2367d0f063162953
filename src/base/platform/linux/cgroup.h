/* The limits that control groups, of version 1 or 2, put on this process. */
#ifndef SLM_BASE_PLATFORM_LINUX_CGROUP_H
#define SLM_BASE_PLATFORM_LINUX_CGROUP_H

/* INFINITY is no limit. */
typedef struct {
    double bytes, cpus;
} slm_cgroup_limits;

/* `root` goes before every path that is read, and is "" outside tests. */
slm_cgroup_limits slm_read_cgroups(const char *root);

#endif
