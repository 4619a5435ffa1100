/* A thread calls a function of a plug-in, closes the plug-in, and only then ends. The arguments are
 * the plug-in's path and the function's name. */

#include <dlfcn.h>
#include <pthread.h>

#include "host.h"

static pthread_key_t key;

/* glibc unloads nothing that has a thread-local destructor to run. By now those are done. */
static void close_plug_in(void *plug_in) {
    CHECK(dlclose(plug_in) == 0);
}

static void *call(void *arguments) {
    char **argv = arguments;
    void *plug_in = dlopen(argv[1], RTLD_NOW);
    CHECK(plug_in && pthread_setspecific(key, plug_in) == 0);
    ((void (*)(void))dlsym(plug_in, argv[2]))();
    return NULL;
}

int main(int argc, char **argv) {
    /* As the first key, it has its destructor called before any of the plug-in's. */
    CHECK(argc == 3 && pthread_key_create(&key, close_plug_in) == 0);
    for (int round = 0; round < 3; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, call, argv) == 0 && pthread_join(thread, NULL) == 0);
    }
}
