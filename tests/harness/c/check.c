/* Checks, of which the first to fail ends the program. */

#include <stdarg.h>
#include <stdlib.h>

#include "harness.h"

unsigned checks_passed;

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "FAILED with %s buffers: ", placement());
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void check_accepted(const char *subject) {
    if (CALL(lk_take_status)() != LK_OK) {
        fail("%s: %s", subject, CALL(lk_last_error)());
    }
}

void check_refused(LkStatus status, const char *argument) {
    LkStatus taken = CALL(lk_take_status)();
    const char *message = CALL(lk_last_error)();
    if (taken != status || !strstr(message, argument)) {
        fail("expected status %d for %s, got %d and \"%s\"", status, argument, taken, message);
    }
    checks_passed++;
}
