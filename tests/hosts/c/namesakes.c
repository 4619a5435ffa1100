/* Prints a hash of the results of all exports. With NAMESAKES, the host has functions of its own
 * under two of their names, which the dynamic linker prefers to the library's. */

#include <dlfcn.h>

#include "table.h"

#ifdef NAMESAKES
int Sum(int a, int b) { return a + b; }
const char *Scale(void) { return "C major"; }
#endif

int main(void) {
    void *library = dlopen("liblanekit.so.0", RTLD_NOW | RTLD_NOLOAD);
    CHECK(library);
    for (Export *export = exports; export < exports + export_count; export++) {
        export->function = (Function)dlsym(library, export->name);
        if (dlsym(RTLD_DEFAULT, export->name) != (void *)export->function) {
            printf("%s ", export->name);
        }
    }
    printf("\n%016llx\n", (unsigned long long)run_all(300));
}
