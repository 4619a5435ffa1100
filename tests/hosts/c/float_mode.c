/* Every export with flush-to-zero on and off, and in each rounding direction. It leaves the mode as
 * it was, and the pool gives the bits that the caller's own thread does. */

#include <fenv.h>
#include <math.h>

#include <lanekit/linear.h>

#include "table.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
enum { FLUSH = 0x8040, EXCEPTION_FLAGS = 0x3F };
static unsigned get_mode(void) { return _mm_getcsr() & ~EXCEPTION_FLAGS; }
static void set_mode(unsigned mode) { _mm_setcsr(mode); }
#elif defined(__aarch64__)
#include <fpu_control.h>
enum { FLUSH = 1 << 24 };
static unsigned get_mode(void) {
    fpu_control_t mode;
    _FPU_GETCW(mode);
    return mode;
}
static void set_mode(unsigned mode) { _FPU_SETCW(mode); }
#endif

static unsigned mode;

static bool check_mode(Trial *trial) {
    if (get_mode() != mode) {
        fail_trial(trial, "the mode has changed");
    }
    return false;
}

static uint64_t run_in_mode(Trial *trial, int rounding, bool flush, int threads) {
    CHECK(fesetround(rounding) == 0);
    mode = flush ? get_mode() | FLUSH : get_mode() & ~FLUSH;
    set_mode(mode);
    lk_set_num_threads(threads);
    trial->again = check_mode;
    return run(trial);
}

/* The probes' values are far from subnormal, so flushing changes no result. */
static void in_every_mode(Trial *trial) {
    if (run_in_mode(trial, FE_TONEAREST, true, 1) != run_in_mode(trial, FE_TONEAREST, false, 1)) {
        fail_trial(trial, "flushing changes the result");
    }
    run_in_mode(trial, FE_UPWARD, false, 1);
    run_in_mode(trial, FE_DOWNWARD, true, 1);
    run_in_mode(trial, FE_TOWARDZERO, false, 1);
}

/* Each trial rounds another way than the last, which workers that kept their mode would miss. */
static void on_the_pool(Trial *trial) {
    static bool up;
    int rounding = (up = !up) ? FE_UPWARD : FE_DOWNWARD;
    trial->at_start = up;
    if (run_in_mode(trial, rounding, up, 3) != run_in_mode(trial, rounding, up, 1)) {
        fail_trial(trial, "the workers are in another mode");
    }
}

/* The greatest weight and the greatest input of a block get the greatest code. Rounding away from
 * zero must not take it one further, where a byte wraps. */
static void keep_the_signs_of_codes(int rounding, LkWeightStorage storage) {
    LkLinearOptions options;
    lk_linear_options_init(&options, sizeof options);
    options.storage = storage;
    for (int i = -20; i < 20; i++) {
        float weight = (i + 0.5f) / 7, x[] = {0.3f, -0.3f}, y[2];
        LkLinear *layer;
        CHECK(fesetround(rounding) == 0);
        CHECK(lk_linear_new(1, 1, &weight, NULL, &options, &layer) == LK_OK);
        CHECK(lk_linear_forward(layer, 2, x, 0, NULL, 0, y, 0) == LK_OK);
        CHECK(fesetround(FE_TONEAREST) == 0);
        for (int row = 0; row < 2; row++) {
            if (fabs(y[row] / (weight * x[row]) - 1) > 0.02) {
                fail("%g times %g is %g in storage %d", weight, x[row], y[row], storage);
            }
        }
        lk_linear_free(layer);
    }
}

int main(void) {
    for (int i = 0; i < 3; i++) {
        int rounding = (int[]){FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[i];
        keep_the_signs_of_codes(rounding, LK_STORE_Q8_0);
        keep_the_signs_of_codes(rounding, LK_STORE_Q4_0);
    }
    each_trial(SMALL, in_every_mode);
    each_trial(LARGE, on_the_pool);
    CHECK(process_status("Threads:") == 3);
}
