/* Each extent of each export at every length, with all arrays against the guard page at their ends
 * and then at their starts. The filler differs, so equal results have not read it.
 * Prints the number of calls. */

#include "table.h"

/* Past two of the widest tile, which is 128 elements. A slow export has no such tile of its own. */
enum { LONGEST = 260, LONGEST_IF_SLOW = 18 };

static size_t calls;

static void against_both_guards(Trial *trial) {
    uint64_t at_end = run(trial);
    trial->at_start = true;
    if (run(trial) != at_end) {
        fail_trial(trial, "the result depends on where the arrays lie, or on what is around them");
    }
    calls += 2;
}

int main(void) {
    for (const Export *export = exports; export < exports + export_count; export++) {
        size_t longest = export->traits & SLOW ? LONGEST_IF_SLOW : LONGEST;
        for (size_t length = 0; length <= longest; length++) {
            /* A single row takes routes of its own, and nine are more than any tile has. */
            each_trial_of(export, length, 1, against_both_guards);
            if (each_trial_of(export, length, 9, against_both_guards) == 0) {
                break;
            }
        }
    }
    printf("%zu\n", calls);
}
