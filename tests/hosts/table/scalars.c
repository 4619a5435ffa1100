/* Arguments that are no arrays, and the ways to spoil them. */

#include <limits.h>

#include "probe.h"

int count(const char *name, size_t value) {
    return spoil(name) ? -1 : spoil(name) ? INT_MIN : (int)value;
}

/* The sizes wrap as bytes, wrap in a product with an even number, and just pass the limit. */
size_t size(const char *name, size_t value) {
    return spoil(name)   ? SIZE_MAX
           : spoil(name) ? (size_t)1 << 63
           : spoil(name) ? ((size_t)1 << 46) + 1
                         : value;
}

int known(const char *name, int value) {
    return spoil(name) ? 99 : spoil(name) ? -2 : spoil(name) ? INT_MIN : value;
}

void *handle(const char *name, const void *pointer) {
    return spoil(name) ? NULL : (char *)pointer + spoil(name);
}

void *ready(const char *name, const void *pointer, const void *unready) {
    return spoil(name) ? (void *)unready : handle(name, pointer);
}

const void *options_of(const void *filled, size_t bytes) {
    return grown_options_of(filled, bytes, bytes);
}

const void *grown_options_of(const void *filled, size_t bytes, size_t first_bytes) {
    size_t *options = room(bytes + 8);
    memcpy(options, filled, bytes);
    if (spoil("options->struct_size")) {
        /* Older than the first release, and no longer than it says. */
        bytes = options[0] = first_bytes - 8;
    } else if (spoil("options->struct_size")) {
        /* From a newer header, with a setting that this release lacks. */
        options[bytes / 8] = 1;
        bytes = options[0] = bytes + 8;
    } else if (spoil("options->struct_size")) {
        options[0] = 0;
    } else if (spoil("options->struct_size")) {
        options[0] = SIZE_MAX;
    } else if (current->at_start) {
        bytes = options[0] = bytes + 8;
    }
    return copy("options", IN | NULLABLE, options, bytes, sizeof *options);
}
