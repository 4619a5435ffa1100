/* Prints the names in the table. */

#include "table.h"

int main(void) {
    for (size_t i = 0; i < export_count; i++) {
        puts(exports[i].name);
    }
}
