/* A fit to files that exceed `buffer_size` caches them in TMPDIR. However it ends, nothing is left
 * there or stays open, and after a failure the model is as it was. */

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <lanekit/ffm.h>

#include "host.h"

enum { EXAMPLES = 20000, FEATURES = 300 };

static LkFfm *model;

static void write_examples(const char *path, const char *last_line) {
    FILE *file = open_file(path, "w");
    for (int i = 0; i < EXAMPLES; i++) {
        fprintf(file, "%d 0:%d:1 1:%d:1\n", i % 2, i % FEATURES, FEATURES + i % 7);
    }
    CHECK(fputs(last_line, file) >= 0 && fclose(file) == 0);
}

/* The files in TMPDIR that this process has open. */
static int open_caches(void) {
    glob_t links;
    CHECK(glob("/proc/self/fd/*", 0, NULL, &links) == 0);
    int count = 0;
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char target[4096] = "";
        bool is_open = readlink(links.gl_pathv[i], target, sizeof target - 1) > 0;
        count += is_open && strstr(target, "/temporary/");
    }
    globfree(&links);
    return count;
}

/* Only an empty folder can be removed. */
static void check_nothing_is_left(void) {
    CHECK(open_caches() == 0 && rmdir("temporary") == 0 && mkdir("temporary", 0700) == 0);
}

static float prediction(void) {
    LkFfmExamples example = {1, (size_t[]){0, 2}, (uint32_t[]){0, 1}, (uint32_t[]){1, FEATURES},
                             (float[]){1, 1}};
    float probability;
    CHECK(lk_ffm_predict(model, &example, &probability) == LK_OK);
    return probability;
}

typedef enum { GO_ON, CANCEL, DIE } Reaction;

/* The training set and the validation set have a cache each. */
static int32_t react(void *reaction, const LkFfmProgress *progress) {
    if (progress->examples_total == 0) {
        return 0;
    }
    CHECK(open_caches() == 2);
    return *(Reaction *)reaction == DIE ? raise(SIGKILL) : *(Reaction *)reaction == CANCEL;
}

static LkStatus continue_on(const char *validation, Reaction reaction) {
    return lk_ffm_partial_fit_file(model, "good", validation, 1, react, &reaction);
}

static void check_fails(const char *validation, Reaction reaction, LkStatus due, const char *why) {
    float before = prediction();
    CHECK(continue_on(validation, reaction) == due && strstr(lk_last_error(), why));
    CHECK(prediction() == before);
    check_nothing_is_left();
}

static void die_in_a_fit(void *unused) {
    (void)unused;
    continue_on("good", DIE);
}

/* The writes fail as on a full disk. */
static void fit_without_room(void *bytes) {
    CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(uintptr_t)bytes, (uintptr_t)bytes}) == 0);
    check_fails("good", GO_ON, LK_IO_FAILED, "TMPDIR");
}

int main(void) {
    write_examples("good", "");
    write_examples("bad", "1 0:x:1\n");
    CHECK(mkdir("temporary", 0700) == 0 && setenv("TMPDIR", "temporary", 1) == 0);
    LkFfmOptions options;
    lk_ffm_options_init(&options, sizeof options);
    options.buffer_size = 1 << 16;
    options.workers = 2;
    CHECK(lk_ffm_new(&options, &model) == LK_OK);
    CHECK(lk_ffm_fit_file(model, "good", "good", react, &(Reaction){GO_ON}) == LK_OK);
    CHECK(prediction() > 0.9f);
    check_nothing_is_left();

    check_fails("good", CANCEL, LK_CANCELLED, "cancelled");
    check_fails("bad", GO_ON, LK_MALFORMED_FILE, "line 20001");
    CHECK(in_child(fit_without_room, (void *)1000) == 0);
    CHECK(in_child(fit_without_room, (void *)30000) == 0);
    CHECK(WTERMSIG(in_child(die_in_a_fit, NULL)) == SIGKILL);
    check_nothing_is_left();
    CHECK(setenv("TMPDIR", "missing", 1) == 0);
    check_fails("good", GO_ON, LK_IO_FAILED, "missing");

    float before = prediction();
    CHECK(setenv("TMPDIR", "temporary", 1) == 0 && continue_on("good", GO_ON) == LK_OK);
    CHECK(prediction() > before);
    check_nothing_is_left();
}
