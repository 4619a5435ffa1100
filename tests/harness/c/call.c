/* The report, and the search for exports in the library at the path DLOPEN, if that is defined. */

#include "harness.h"

void report(const char *topic, const char *value) {
    printf("%s %s\n", topic, value);
}

void report_call(const char *name) {
    static struct Called {
        const char *name;
        struct Called *next;
    } *latest;
    for (const struct Called *called = latest; called; called = called->next) {
        if (strcmp(called->name, name) == 0) {
            return;
        }
    }
    struct Called *called = allocate(sizeof *called);
    *called = (struct Called){name, latest};
    latest = called;
    report("called", name);
}

#ifdef DLOPEN
#include <dlfcn.h>

Function look_up(const char *name) {
    static void *library;
    if (!library && !(library = dlopen(DLOPEN, RTLD_NOW | RTLD_LOCAL))) {
        fail("%s", dlerror());
    }
    /* ISO C has no cast from an object pointer to a function pointer. */
    union {
        void *object;
        Function function;
    } symbol = {dlsym(library, name)};
    if (!symbol.object) {
        fail("%s", dlerror());
    }
    return symbol.function;
}
#endif
