/* What the example programs share. */

#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <lanekit/lanekit.h>

enum { MAX_EPOCHS = 100000 };

/* Ends the program with a message, formatted as by printf. */
static inline void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

/* Ends the program with the library's message if a call was refused. */
static inline void check(LkStatus status)
{
    if (status != LK_OK)
        fail("%s", lk_last_error());
}

/* The value of the setting `name`, which must be from 1 to `most`. */
static inline uint32_t number(const char *name, const char *text, uint32_t most)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (*end || value < 1 || value > most)
        fail("%s must be a number from 1 to %u, not \"%s\"", name, most, text);
    return (uint32_t)value;
}

/* The passes over the data: `usual`, or those of the variable EPOCHS. Small files need more. */
static inline uint32_t epochs(uint32_t usual)
{
    const char *text = getenv("EPOCHS");
    return text ? number("EPOCHS", text, MAX_EPOCHS) : usual;
}

static inline void print_back_end(const char *program)
{
    printf("%s: lanekit %s on %s\n", program, lk_version(), lk_isa());
}

#endif
