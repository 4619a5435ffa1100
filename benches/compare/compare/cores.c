/* The loops that measure two cores: how far apart they are, and what they can read. */

#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Runs `work` once for each of one or two CPUs, at the same time. Returns 0, or an error number. */
static int on_cpus(const int *cpus, int count, void *(*work)(void *), void *arguments[]) {
    pthread_t threads[2];
    int started = 0, error = 0;
    while (started < count && !error) {
        cpu_set_t set;
        pthread_attr_t attributes;
        CPU_ZERO(&set);
        CPU_SET(cpus[started], &set);
        pthread_attr_init(&attributes);
        pthread_attr_setaffinity_np(&attributes, sizeof set, &set);
        error = pthread_create(&threads[started], &attributes, work, arguments[started]);
        pthread_attr_destroy(&attributes);
        started += !error;
    }
    for (int i = 0; i < started; i++) {
        if (error) pthread_cancel(threads[i]);
        pthread_join(threads[i], NULL);
    }
    return error;
}

/* Ping-pong */

enum { RALLIES = 16, STROKES = 200 };

typedef struct {
    _Atomic unsigned *ball;
    unsigned side;
    double fastest;
} Player;

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* The players count together: one writes the odd numbers, and the other the even ones. */
static void *play(void *argument) {
    Player *player = argument;
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (unsigned rally = 0, turn = player->side; rally < RALLIES; rally++) {
        const double start = nanoseconds();
        for (int stroke = 0; stroke < STROKES; stroke += 2, turn += 2) {
            while (atomic_load_explicit(player->ball, memory_order_acquire) != turn) {}
            atomic_store_explicit(player->ball, turn + 1, memory_order_release);
        }
        const double each = (nanoseconds() - start) / STROKES;
        if (rally == 0 || each < player->fastest) player->fastest = each;
    }
    return NULL;
}

/* The nanoseconds that a cache line takes from one of two CPUs to the other, or -1. */
double ping_pong(const int *cpus) {
    static struct { _Alignas(128) _Atomic unsigned ball; } line;
    line.ball = 0;
    Player players[] = {{&line.ball, 0, 0}, {&line.ball, 1, 0}};
    return on_cpus(cpus, 2, play, (void *[]){&players[0], &players[1]}) ? -1 : players[0].fastest;
}

/* A plain read */

/* One stream does not keep enough requests under way to fill a core's path to memory. */
enum { STREAMS = 4, LINE_WORDS = 8 };

typedef struct {
    const uint64_t *words;
    size_t lines, passes;
    uint64_t sum;
} Reader;

static void *read_lines(void *argument) {
    Reader *reader = argument;
    const volatile uint64_t *words = reader->words;
    const size_t part = reader->lines / STREAMS * LINE_WORDS;
    uint64_t sum = 0;
    for (size_t pass = 0; pass < reader->passes; pass++)
        for (size_t i = 0; i < part; i += LINE_WORDS)
#pragma GCC unroll 4
            for (size_t stream = 0; stream < STREAMS; stream++) sum += words[stream * part + i];
    reader->sum = sum;
    return NULL;
}

/* Adds up the first word of each cache line, `passes` times. One or two CPUs share the lines, whose
 * number is a multiple of 8. */
uint64_t plain_read(const int *cpus, int count, const uint64_t *words, size_t lines,
                    size_t passes) {
    const size_t share = lines / (size_t)count;
    Reader readers[] = {{words, share, passes, 0}, {words + share * LINE_WORDS, share, passes, 0}};
    on_cpus(cpus, count, read_lines, (void *[]){&readers[0], &readers[1]});
    return readers[0].sum + readers[1].sum;
}
