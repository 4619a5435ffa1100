/* What the example programs share. */

#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdio.h>
#include <stdlib.h>

#include <lanekit/lanekit.h>

/* Ends the program with a message. */
static inline void fail(const char *message)
{
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

/* Ends the program with the library's message if a call was refused. */
static inline void check(LkStatus status)
{
    if (status != LK_OK)
        fail(lk_last_error());
}

/* The passes over the data: `usual`, or those of the variable EPOCHS. Small files need more. */
static inline uint32_t epochs(uint32_t usual)
{
    const char *text = getenv("EPOCHS");
    char *end;
    if (!text)
        return usual;
    unsigned long count = strtoul(text, &end, 10);
    if (*end || count < 1 || count > 100000)
        fail("EPOCHS must be a number from 1 to 100000");
    return (uint32_t)count;
}

static inline void print_back_end(const char *program)
{
    printf("%s: lanekit %s on %s\n", program, lk_version(), lk_isa());
}

#endif
