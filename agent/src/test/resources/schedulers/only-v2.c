/* Slurm's cgroup/v2 plugin refuses a host that has v1 hierarchies too. Preloaded, this shows it a node that has none. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int file = openat(AT_FDCWD, path, flags, va_arg(rest, int));
    va_end(rest);
    if (file < 0 || fnmatch("/proc/*/cgroup", path, FNM_PATHNAME))
        return file;
    char all[8192] = "\n";
    ssize_t size = read(file, all + 1, sizeof all - 2);
    close(file);
    /* The sandbox's first process is outside the node's group, where a node has systemd. */
    const char *line = size > 0 && strcmp(path, "/proc/1/cgroup") ? strstr(all, "\n0::") + 1 : "0::/init.scope\n";
    file = memfd_create("cgroup", MFD_CLOEXEC);
    return pwrite(file, line, strlen(line), 0) < 0 ? -1 : file;
}

int __open_2(const char *path, int flags) { return open(path, flags); }
int open64(const char *path, int flags, ...) __attribute__((alias("open")));
int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));
