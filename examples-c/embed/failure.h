/* How the functions of this example say what went wrong. */

#ifndef FAILURE_H
#define FAILURE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* A function that takes one of these fills it in when it returns false or NULL. */
typedef struct {
    char message[1024];
} Failure;

/* Formats the message as printf does, and returns false. */
static inline bool fail(Failure *failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    return false;
}

#endif
