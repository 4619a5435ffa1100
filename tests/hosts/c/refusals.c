/* Each argument of each export is spoilt in each way that its probe knows, and then the valid call
 * is made on the same handles. Prints the export and the argument for each refusal. */

#include "table.h"

/* The first thing in backticks is the argument, a part of it, or a product of it. */
static bool names_the_argument(const Trial *trial) {
    char subject[100] = "", function[100] = "";
    if (trial->due == LK_OUT_OF_MEMORY) {
        return strstr(trial->message, trial->spoilt);
    }
    sscanf(trial->message, "%99[^:]%*[^`]`%98[^`]", function, subject);
    size_t len = strlen(trial->spoilt);
    for (const char *at = subject; (at = strstr(at, trial->spoilt)); at++) {
        if ((at == subject || strchr("> ", at[-1])) && strchr("[- ", at[len])) {
            return strcmp(function, trial->export->name) == 0;
        }
    }
    return false;
}

static bool next_fault(Trial *trial) {
    if (!trial->spoilt) {
        return false;
    }
    if (trial->status != trial->due || !names_the_argument(trial)) {
        fprintf(stderr, "with a bad `%s`: ", trial->spoilt);
        fail_trial(trial, "the refusal is wrong");
    }
    printf("%s %s\n", trial->export->name, trial->spoilt);
    trial->fault++;
    return true;
}

static void spoil_each_argument(Trial *trial) {
    uint64_t undisturbed = run(trial);
    trial->fault = 1;
    trial->again = next_fault;
    if (run(trial) != undisturbed) {
        fail_trial(trial, "a refusal has changed a handle");
    }
}

/* With an argument it takes only one trial of each export, which is enough for valgrind. */
int main(int argc, char **argv) {
    (void)argv;
    for (const Export *export = exports; export < exports + export_count; export++) {
        if (argc > 1) {
            spoil_each_argument(&(Trial){export, .length = SMALL, .others = SMALL});
        } else {
            each_trial_of(export, SMALL, SMALL, spoil_each_argument);
        }
    }
}
