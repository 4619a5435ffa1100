/* Every export on a thread with a stack of 64 KiB, alone and with the pool. Prints how much of it
 * was used, the probes' own share included. */

#include <pthread.h>
#include <sys/mman.h>

#include <lanekit/attention.h>
#include <lanekit/hpt.h>
#include <lanekit/niutensor.h>

#include "table.h"

enum { STACK = 64 << 10, GUARD = 1 << 20, PAINT = 0xA5 };

/* Many short axes that lie in opposite orders take the deepest route, which no probe does. */
static void gather_short_axes(void) {
    enum { AXES = 8, COUNT = 6561 };
    static float values[3][COUNT], vector[2][3] = {{1, 2, 3}};
    int64_t shape[AXES], column_major[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        shape[axis] = 3;
        column_major[axis] = axis > 0 ? 3 * column_major[axis - 1] : 1;
    }
    LkTensor a = {values[0], {LK_DEVICE_CPU, 0}, AXES, {LK_DTYPE_FLOAT, 32, 1}, shape};
    LkTensor dc = a, da = a, b = a;
    dc.data = values[1], dc.strides = column_major, da.data = values[2];
    b.data = vector[0], b.ndim = 1;
    LkTensor db = b;
    db.data = vector[1];
    CHECK(nts_Sum(&a, &dc, &da, 1) == LK_OK);
    CHECK(nts_DivDimBackward(&a, &b, &dc, &da, &db, 4) == LK_OK);
    CHECK(hpt_softmax_backward(&a, &dc, &da, 4) == LK_OK);
    CHECK(lk_rms_norm(&dc, &b, 1, &da) == LK_OK);

    /* An output that is also an input makes copies and passes of their own. */
    CHECK(nts_DivBackward(&a, &da, &dc, &da, &dc) == LK_OK);
    CHECK(nts_DivDimBackward(&a, &b, &dc, &a, &b, 4) == LK_OK);

    /* So does a vector that no one stride steps through. */
    int64_t merged[] = {3, 3, 3, 9, 3, 3, 3}, square[] = {3, 3}, across[] = {1, 3};
    int64_t merged_columns[] = {1, 3, 9, 27, 243, 729, 2187};
    static float squares[2][9];
    LkTensor parts[] = {a, b, dc, db};
    parts[0].ndim = parts[2].ndim = AXES - 1, parts[0].shape = parts[2].shape = merged;
    parts[1].ndim = parts[3].ndim = 2, parts[1].shape = parts[3].shape = square;
    parts[1].data = squares[0], parts[3].data = squares[1];
    parts[1].strides = across, parts[2].strides = merged_columns;
    CHECK(nts_DivDimBackward(parts, parts + 1, parts + 2, NULL, parts + 3, 3) == LK_OK);

    int64_t period[AXES] = {3, 3, 3, 3, 2, 3, 3, 3};
    dc.shape = period;
    CHECK(nts_Div(&a, &dc, &da, 1, 4) == LK_OK);
}

static void *call_everything(void *unused) {
    gather_short_axes();
    run_all(1);
    run_all(300);
    lk_set_num_threads(2);
    run_all(LARGE);
    return unused;
}

int main(void) {
    unsigned char *guard = mmap(NULL, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char *stack = guard + GUARD;
    CHECK(mprotect(stack, STACK, PROT_READ | PROT_WRITE) == 0);
    memset(stack, PAINT, STACK);

    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstack(&attributes, stack, STACK) == 0);
    CHECK(pthread_create(&thread, &attributes, call_everything, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);

    size_t untouched = 0;
    while (stack[untouched] == PAINT) {
        untouched++;
    }
    printf("%zu\n", STACK - untouched);
}
