/* The table of exports, as a host sees it.
 *
 * Each export has one or more probes. A probe makes one valid call with every array between guard
 * pages. A trial says at what sizes, in which variant, where the arrays lie and which argument is
 * spoilt. Every trial fails if the call writes an input, a gap or the bytes around an array, or
 * writes anything although it refuses an argument. Only one thread runs trials at a time. */

#ifndef TABLE_H
#define TABLE_H

#include <lanekit/lanekit.h>

#include "host.h"

typedef void (*Function)(void);

enum Trait {
    PLAIN = 0,
    /* It allocates nothing once it is warm, and may be repeated. */
    HOT = 1,
    /* It takes milliseconds at any size. */
    SLOW = 2,
    /* If it runs out of memory, its model keeps what it has learnt. */
    LEARNS = 4,
};

typedef struct {
    const char *name;
    unsigned traits;
    Function function;
    void (*probe)(Function);
} Export;

extern Export exports[];
extern size_t export_count;

/* A length that stands for what the probe finds large: enough for threads, and to tell an
 * allocation that follows from it. */
#define LARGE SIZE_MAX

/* Odd, and more than a vector. */
enum { SMALL = 19 };

typedef struct Trial Trial;
struct Trial {
    const Export *export;
    /* Which combination of the probe's choices. */
    unsigned variant;
    /* The probe's extent of this number has `length`, and the rest have `others`. */
    unsigned swept;
    size_t length, others;
    /* Whether arrays start at a guard page rather than end at one. */
    bool at_start;
    /* Whether rows and indices lead past 2^32 elements. See `reserve_far_memory`. */
    bool far;
    /* The workers of the trainers in the probe of a SLOW export, less one. */
    uint32_t more_workers;
    /* Which of the ways to spoil an argument, counted from 1. */
    unsigned fault;
    /* Called just before the export, and just after. The second says whether to call it again, on
     * the same handles and with fresh arrays. Either may be NULL. */
    void (*before)(Trial *);
    bool (*again)(Trial *);

    /* What the probe has shown of itself. */
    unsigned variants, extents;
    bool went_far;
    /* Of the latest call: the spoilt argument or NULL, and the status that is due for it. */
    const char *spoilt;
    LkStatus due;
    /* Its outcome, and a hash of its outputs and result. */
    LkStatus status;
    char message[512];
    uint64_t digest;
};

/* Runs the probe, whose last call must succeed, and returns the digest. */
uint64_t run(Trial *trial);

/* Fails the program, and says which trial it was. */
void fail_trial(const Trial *trial, const char *problem) __attribute__((noreturn));

/* Hands `visit` a trial for each variant of an export and each of its extents. The visitor runs it
 * at least once. Of very many variants, each gets every fifth length above 33, and so every tail of
 * a vector. A LARGE length gets only two. Returns the number of extents. */
unsigned each_trial_of(const Export *export, size_t length, size_t others, void (*visit)(Trial *));

/* Likewise for every export, with SMALL others. */
void each_trial(size_t length, void (*visit)(Trial *));

/* One hash of the digests of `each_trial`. */
uint64_t run_all(size_t length);

/* Makes room for far trials. It comes before any trial. */
void reserve_far_memory(void);

#endif
