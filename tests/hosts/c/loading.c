/* Loading the library, whose path is the argument, changes nothing about the process. It can be
 * opened and closed a thousand times with its workers alive, and from a thread that outlives it. */

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

static void *library;
#define BIND(function) ((__typeof__(function) *)dlsym(library, #function))

#include "layer.h"

static int lowest_free_descriptor(void) {
    int descriptor = dup(0);
    close(descriptor);
    return descriptor;
}

static void check_no_handlers(void) {
    for (int signal = 1; signal < 32; signal++) {
        struct sigaction action;
        CHECK(sigaction(signal, NULL, &action) == 0);
        CHECK(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
}

/* The thread's scratch and message are freed after `dlclose`. */
static void *use_and_close(void *path) {
    CHECK((library = dlopen(path, RTLD_NOW)));
    CHECK(BIND(lk_set_num_threads)(-1) == LK_INVALID_ARGUMENT);
    CHECK(BIND(lk_set_num_threads)(3) == LK_OK);
    LkLinear *layer = new_layer();
    check_forward(layer);
    BIND(lk_linear_free)(layer);
    CHECK(dlclose(library) == 0);
    return NULL;
}

int main(int argc, char **argv) {
    CHECK(argc == 2 && !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD));
    int descriptor = lowest_free_descriptor();
    CHECK((library = dlopen(argv[1], RTLD_NOW)));
    CHECK(process_status("Threads:") == 1 && dlclose(library) == 0);

    for (int round = 0; round < 1000; round++) {
        use_and_close(argv[1]);
        CHECK(process_status("Threads:") == 3);
    }
    size_t resident = process_status("VmRSS:");
    for (int round = 0; round < 200; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, use_and_close, argv[1]) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
    CHECK(process_status("VmRSS:") < resident + 4096 && lowest_free_descriptor() == descriptor);
    check_no_handlers();
}
