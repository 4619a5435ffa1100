/* The disk fills up, or the process is killed, at each write of a save and at its sync. The old
 * file stays whole, and nothing new is left. */

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <lanekit/ffm.h>
#include <lanekit/word2vec.h>

#include "host.h"

static int steps_left = -1;
static bool kills;

static bool strikes(void) {
    if (steps_left < 0 || (steps_left > 0 && steps_left--)) {
        return false;
    }
    if (kills) {
        raise(SIGKILL);
    }
    errno = ENOSPC;
    return true;
}

/* Half of each write goes through, so that the file is never of a tidy length. */
ssize_t write(int file, const void *data, size_t bytes) {
    return strikes() ? -1 : syscall(SYS_write, file, data, bytes > 20000 ? bytes / 2 : bytes);
}

int fsync(int file) {
    return strikes() ? -1 : syscall(SYS_fsync, file);
}

static LkFfm *ffm;
static LkWord2Vec *words;

/* What is written: one of these, or an `LkWord2VecFormat`. */
enum { FFM_PREDICTIONS = -3, FFM_CHECKPOINT, FFM_MODEL };
static int format;

static void make_models(void) {
    FILE *file = open_file("data", "w");
    for (int i = 0; i < 10000; i++) {
        fprintf(file, "%d %d:%d:1\n", i % 2, i % 500 % 3, i % 500);
    }
    fclose(file);
    LkWord2VecOptions options;
    lk_word2vec_options_init(&options, sizeof options);
    options.min_count = 1;
    options.vector_size = 40;
    CHECK(lk_word2vec_new(&options, "data", &words) == LK_OK && lk_ffm_new(NULL, &ffm) == LK_OK);
    CHECK(lk_ffm_fit_file(ffm, "data", NULL, NULL, NULL) == LK_OK);
}

/* Exits with its status. */
static void save(void *steps) {
    steps_left = (intptr_t)steps;
    LkStatus status =
        format == FFM_PREDICTIONS  ? lk_ffm_predict_file(ffm, "data", "file", NULL, NULL, NULL)
        : format == FFM_CHECKPOINT ? lk_ffm_save_checkpoint(ffm, "file")
        : format == FFM_MODEL      ? lk_ffm_save(ffm, "file")
                                   : lk_word2vec_save(words, "file", format);
    _exit(status == LK_IO_FAILED && !strstr(lk_last_error(), "No space left") ? 99 : status);
}

static int files_here(void) {
    int count = -2;
    DIR *folder = opendir(".");
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

static bool holds_old_text(void) {
    char text[8] = "";
    FILE *file = open_file("file", "r");
    bool same = fread(text, 1, sizeof text, file) == 3 && strcmp(text, "old") == 0;
    fclose(file);
    return same;
}

static void strike_at_each_step(void) {
    FILE *file = open_file("file", "w");
    fputs("old", file);
    fclose(file);
    intptr_t steps = 0;
    for (int status; (status = in_child(save, (void *)steps)) != 0; steps++) {
        CHECK(kills ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == LK_IO_FAILED);
        CHECK(holds_old_text() && files_here() == 2);
    }
    CHECK(steps >= 3 && !holds_old_text());
}

int main(void) {
    make_models();
    for (int turn = 0; turn < 2; turn++) {
        kills = turn;
        for (format = FFM_PREDICTIONS; format <= LK_WORD2VEC_HEADERLESS; format++) {
            strike_at_each_step();
        }
    }
}
