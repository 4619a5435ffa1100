/* The fastest that one core can read memory. */

#include <stddef.h>
#include <stdint.h>

enum { LINE_WORDS = 8 };

/* Adds up the first word of each cache line, which is the least work that fetches them all. The
 * lines are cut into `streams` equal parts, which are read side by side. Each is prefetched `ahead`
 * lines in advance, unless that is 0. Which choice is best depends on the CPU. */
uint64_t streamed_read(const uint64_t *words, size_t lines, size_t streams, size_t ahead) {
    const size_t part = lines / streams * LINE_WORDS;
    uint64_t sum = 0;
    for (const uint64_t *first = words; first < words + part; first += LINE_WORDS)
        for (size_t stream = 0; stream < streams; stream++) {
            const uint64_t *line = first + stream * part;
            if (ahead) __builtin_prefetch((const void *)((uintptr_t)line + 64 * ahead));
            sum += *line;
        }
    return sum;
}
