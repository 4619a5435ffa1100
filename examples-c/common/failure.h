/* How the functions of the two transformers say what went wrong. */

#ifndef FAILURE_H
#define FAILURE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include <lanekit/lanekit.h>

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

/* Whether the library took a call. If not, the failure gets the library's message. */
static inline bool succeeded(LkStatus status, Failure *failure)
{
    return status == LK_OK || fail(failure, "%s", lk_last_error());
}

#endif
