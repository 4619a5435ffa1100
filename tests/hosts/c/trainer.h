/* A small fit with several workers, during which the host may do something. */

#ifndef TRAINER_H
#define TRAINER_H

#include <lanekit/ffm.h>

#include "host.h"

static inline int32_t interrupt_once(void *context, const LkFfmProgress *progress) {
    void (**action)(void) = context;
    if (*action && !progress->epoch_done) {
        (*action)();
        *action = NULL;
    }
    return 0;
}

/* Calls `action`, unless that is NULL, in the middle of the fit, while the workers are alive. */
static inline LkStatus fit(uint32_t workers, void (*action)(void)) {
    enum { COUNT = 100 };
    static size_t offsets[COUNT + 1];
    static uint32_t numbers[COUNT];
    static float ones[COUNT];
    for (int i = 0; i < COUNT; i++) {
        offsets[i + 1] = i + 1;
        ones[i] = 1;
    }
    LkFfmOptions options;
    LkFfm *model;
    lk_ffm_options_init(&options, sizeof options);
    options.workers = workers;
    options.epochs = 2;
    CHECK(lk_ffm_new(&options, &model) == LK_OK);
    LkFfmExamples examples = {COUNT, offsets, numbers, numbers, ones, ones, NULL};
    LkStatus status = lk_ffm_fit(model, &examples, NULL, interrupt_once, &action);
    CHECK(!action);
    lk_ffm_free(model);
    return status;
}

#endif
