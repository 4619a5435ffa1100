/* The progress callback of word2vec.c: a bar on a terminal, each epoch's loss, and Ctrl-C. */

#ifndef WORD2VEC_PROGRESS_H
#define WORD2VEC_PROGRESS_H

#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include <lanekit/word2vec.h>

#define BAR "####################"
#define REDRAW_SECONDS 0.25

typedef struct {
    bool visible;
    double drawn_at;
} Bar;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

/* The first Ctrl-C only sets `interrupted`. A second one ends the program at once. */
static void catch_interrupt(void)
{
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
}

static void erase_bar(Bar *bar)
{
    if (bar->visible)
        fputs("\r\033[K", stderr);
    bar->visible = false;
}

static void draw_bar(Bar *bar, const LkWord2VecProgress *progress)
{
    double done = (double)progress->words_done, total = (double)progress->words_total;
    double speed = done / progress->seconds;
    if (total == 0) {
        fprintf(stderr, "\r  counting: %.1fM words\033[K", done / 1e6);
    } else {
        int width = sizeof BAR - 1;
        long left = lround(fmax(total - done, 0) / speed);
        fprintf(stderr, "\r  [%-*.*s] %3d%%  %.2fM words/s  %ld:%02ld left\033[K", width,
                (int)(width * done / total), BAR, (int)(100 * done / total), speed / 1e6,
                left / 60, left % 60);
    }
    *bar = (Bar){.visible = true, .drawn_at = progress->seconds};
}

/* An LkWord2VecProgressFn, whose context is a Bar. */
static int32_t show_progress(void *context, const LkWord2VecProgress *progress)
{
    Bar *bar = context;
    /* The clock starts again after a pass that counts. */
    bool due = fabs(progress->seconds - bar->drawn_at) >= REDRAW_SECONDS;
    if (progress->epoch_done) {
        due |= bar->visible;
        erase_bar(bar);
        printf("  epoch %u: loss %.0f\n", progress->epoch + 1, progress->loss);
    }
    if (due && progress->words_done > 0 && isatty(STDERR_FILENO))
        draw_bar(bar, progress);
    return interrupted;
}

#endif
