/* Runs a probe under a trial. */

#include <signal.h>

#include "probe.h"

Export exports[512];
size_t export_count;
Trial *current;

static bool in_call, called;
static unsigned faults_seen;
/* The arrays that the probe made before its call. */
static size_t own_arrays;

static void describe(const Trial *trial) {
    fprintf(stderr, "%s on %s: variant %u, extent %u of %zd, others of %zu, at the %s, fault %u\n",
            trial->export->name, lk_isa(), trial->variant, trial->swept, (ssize_t)trial->length,
            trial->others, trial->at_start ? "start" : "end", trial->fault);
}

void fail_trial(const Trial *trial, const char *problem) {
    describe(trial);
    fail("%s; status %d, \"%s\"", problem, trial->status, trial->message);
}

static void describe_crash(int signal) {
    if (current) {
        describe(current);
    }
    raise(signal);
}

__attribute__((constructor)) static void watch_crashes(void) {
    struct sigaction action = {.sa_handler = describe_crash, .sa_flags = SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
}

uint64_t run(Trial *trial) {
    current = trial;
    trial->variants = 1;
    trial->extents = 0;
    called = false;
    trial->export->probe(trial->export->function);
    check_arrays(0);
    if (!called || trial->status != LK_OK) {
        fail_trial(trial, "the probe made no valid call");
    }
    if (lk_take_status() != LK_OK) {
        fail_trial(trial, lk_last_error());
    }
    current = NULL;
    return trial->digest;
}

void begin_call(void) {
    if (lk_take_status() != LK_OK) {
        fail_trial(current, lk_last_error());
    }
    own_arrays = arrays_in_use();
    in_call = called = true;
    faults_seen = 0;
    current->spoilt = NULL;
    current->digest = 0;
    if (current->before) {
        current->before(current);
    }
}

/* `neutral` says whether the result is that of a refusal. */
static bool end_call(bool neutral, const LkStatus *returned) {
    Trial *trial = current;
    in_call = false;
    trial->status = lk_take_status();
    snprintf(trial->message, sizeof trial->message, "%s", trial->status ? lk_last_error() : "");
    if (returned ? *returned != trial->status : trial->status && !neutral) {
        fail_trial(trial, "the result does not go with the status");
    }
    check_arrays(own_arrays);
    return trial->again && trial->again(trial);
}

bool end_void(bool neutral) {
    return end_call(neutral, NULL);
}

bool end_status(LkStatus status) {
    return end_call(false, &status);
}

bool end_number(double result, double neutral) {
    note(&result, sizeof result);
    return end_call(isnan(neutral) ? isnan(result) : result == neutral, NULL);
}

bool end_pointer(const void *result) {
    bool again = end_call(!result, NULL);
    if (!result && current->status == LK_OK) {
        fail_trial(current, "NULL without a refusal");
    }
    return again;
}

void note(const void *data, size_t bytes) {
    current->digest = hash(current->digest, data, bytes);
}

size_t extent(size_t least, size_t large) {
    size_t length = current->extents++ == current->swept ? current->length : current->others;
    return length == LARGE ? large : length < least ? least : length;
}

size_t factor(size_t beside_large) {
    bool other_is_large = current->length == LARGE && current->extents != current->swept;
    size_t length = extent(0, 20000);
    return other_is_large ? beside_large : length;
}

unsigned choice(unsigned count) {
    unsigned chosen = current->variant / current->variants % count;
    current->variants *= count;
    return chosen;
}

unsigned any(const char *topic, unsigned count) {
    size_t trial[] = {current->variant, current->swept, current->length, current->others};
    return (hash(hash(0, trial, sizeof trial), topic, strlen(topic)) >> 40) % count;
}

uint32_t workers(void) {
    return 1 + (current->export->traits & SLOW ? current->more_workers : 0);
}

size_t padded(size_t least, size_t rows) {
    current->went_far |= current->far && rows > 1;
    return least + 3 + (current->far && rows > 1 ? ((size_t)1 << 32) / (rows - 1) : 0);
}

size_t skipped(size_t len) {
    current->went_far |= current->far;
    return current->far ? (((size_t)1 << 32) / len / 3 + 1) * 3 : 0;
}

bool spoil_with(LkStatus due, const char *argument) {
    if (!in_call || ++faults_seen != current->fault) {
        return false;
    }
    current->spoilt = argument;
    current->due = due;
    return true;
}

unsigned each_trial_of(const Export *export, size_t length, size_t others, void (*visit)(Trial *)) {
    enum { FEW = 2, MANY = 16, STEP = 7 };
    unsigned variants = 1, extents = 1;
    for (unsigned swept = 0; swept < extents; swept++) {
        for (unsigned turn = 0; turn < variants && (length != LARGE || turn < FEW); turn++) {
            bool thinned = variants > MANY && length != LARGE && length > 33;
            if (thinned && turn > 0 && (turn + length) % 5 != 0) {
                continue;
            }
            /* No probe has a multiple of STEP variants, and so none is taken twice. */
            unsigned variant = (swept * FEW + turn) * STEP % variants;
            Trial trial = {export, variant, swept, length, others};
            visit(&trial);
            variants = trial.variants;
            extents = trial.extents;
            CHECK(variants % STEP != 0);
        }
    }
    return extents;
}

void each_trial(size_t length, void (*visit)(Trial *)) {
    for (size_t i = 0; i < export_count; i++) {
        each_trial_of(&exports[i], length, SMALL, visit);
    }
}

static uint64_t total;

static void add_to_total(Trial *trial) {
    uint64_t digest = run(trial);
    total = hash(total, &digest, sizeof digest);
}

uint64_t run_all(size_t length) {
    total = 0;
    each_trial(length, add_to_total);
    return total;
}
