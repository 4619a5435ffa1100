/* The process that a host runs in. */

#include <fcntl.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "host.h"

long __sysconf(int name);

long sysconf(int name) {
    return name == _SC_NPROCESSORS_ONLN ? CPUS : __sysconf(name);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("FAILED: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

size_t process_status(const char *key) {
    char status[4096] = "";
    int file = open("/proc/self/status", O_RDONLY);
    CHECK(read(file, status, sizeof status - 1) > 0 && close(file) == 0 && strstr(status, key));
    return strtoull(strstr(status, key) + strlen(key), NULL, 10);
}

void cap_memory(size_t bytes) {
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_AS, &limit) == 0);
    limit.rlim_cur = bytes == SIZE_MAX ? limit.rlim_max : process_status("VmSize:") * 1024 + bytes;
    CHECK(setrlimit(RLIMIT_AS, &limit) == 0);
}

int in_child(void (*work)(void *), void *argument) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        work(argument);
        fflush(stdout);
        _exit(EXIT_SUCCESS);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    CHECK(file);
    return file;
}
