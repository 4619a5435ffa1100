/* A plug-in's constructor and destructor use threads, while `dlopen` and `dlclose` hold the loader's
 * lock. With PLUG_IN this file is that plug-in, and otherwise the program that opens it. */

#ifdef PLUG_IN

#include "layer.h"
#include "trainer.h"

static void compute_on(int threads) {
    CHECK(lk_set_num_threads(threads) == LK_OK);
    LkLinear *layer = new_layer();
    check_forward(layer);
    lk_linear_free(layer);
    CHECK(process_status("Threads:") >= (size_t)threads);
    CHECK(fit(2, NULL) == LK_OK);
    printf("%d ", threads);
}

__attribute__((constructor)) static void construct(void) {
    compute_on(2);
}

__attribute__((destructor)) static void destruct(void) {
    compute_on(3);
}

#else

#include <dlfcn.h>

#include "host.h"

int main(int argc, char **argv) {
    alarm(120);
    CHECK(argc == 2);
    void *plug_in = dlopen(argv[1], RTLD_NOW);
    CHECK(plug_in && dlclose(plug_in) == 0);
    printf("closed");
}

#endif
