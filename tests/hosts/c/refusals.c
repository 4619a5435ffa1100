/* Each argument of each export is spoilt in each way that its probe knows, and then the valid call
 * is made on the same handles. Prints the export and the argument for each refusal. */

#include "table.h"

static bool names_the_argument(const Trial *trial) {
    char function[100];
    int len = sprintf(function, "%s: ", trial->export->name);
    /* A size that is too large may be blamed on the array that it measures. */
    bool too_large = strchr(trial->message, '`') && strstr(trial->message, "2^46");
    const char *name = strstr(trial->message + len, trial->spoilt);
    bool quoted = name && (strchr("`>", name[-1]) || trial->due == LK_OUT_OF_MEMORY);
    return strncmp(trial->message, function, len) == 0 && (quoted || too_large);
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
