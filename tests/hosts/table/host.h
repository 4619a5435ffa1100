/* What every host is written with. A host that succeeds prints only its report, on stdout. */

#ifndef HOST_H
#define HOST_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The CPUs that the library is told of, so that it takes any thread count up to this. */
enum { CPUS = 8 };

void fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
#define CHECK(condition) ((condition) ? (void)0 : fail("%s:%d: %s", __FILE__, __LINE__, #condition))

/* A number from /proc/self/status, such as "Threads:". It allocates nothing. */
size_t process_status(const char *key);

/* Lets the address space grow by that much from now on. SIZE_MAX lifts the cap. */
void cap_memory(size_t bytes);

/* Runs `work` in a child, and returns its wait status. A child that hangs dies of SIGALRM. */
int in_child(void (*work)(void *), void *argument);

/* Opens a file that must open. */
FILE *open_file(const char *path, const char *mode);

#endif
