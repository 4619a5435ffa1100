/*
 * digits FILE: trains a network with one hidden layer on handwritten digits, with the library's
 * GEMM, softmax and division. Then it classifies every fifth row, which it held out, through the
 * inner product. Each line of FILE has 64 counts from 0 to 16 and the digit, separated by commas.
 */

#include <math.h>
#include <string.h>

#include <lanekit/hpt.h>
#include <lanekit/niutensor.h>
#include <lanekit/simd.h>

#include "example.h"

enum { PIXELS = 64, INK = 16, DIGITS = 10, MAX_ROWS = 4096 };
enum { HIDDEN = 128, BATCH = 32, EPOCHS = 40 };

typedef struct {
    int rows;
    float pixels[MAX_ROWS][PIXELS];
    int digits[MAX_ROWS];
} Set;

/* Weights have a row per output. The struct is also used as one array of PARAMETERS floats. */
typedef struct {
    float hidden_weights[HIDDEN][PIXELS], hidden_bias[HIDDEN];
    float output_weights[DIGITS][HIDDEN], output_bias[DIGITS];
} Network;

enum { PARAMETERS = sizeof(Network) / sizeof(float) };

static const float ONE = 1, ZERO = 0;

static LkTensor tensor(void *data, int32_t ndim, int64_t *shape)
{
    LkTensor result = {data, {LK_DEVICE_CPU, 0}, ndim, {LK_DTYPE_FLOAT, 32, 1}, shape, NULL, 0};
    return result;
}

/* Uniform between 0 and 1, and the same on every system. */
static float uniform(void)
{
    static uint32_t state = 1;
    state = state * 1664525u + 1013904223u;
    return (float)(state >> 8) / (1 << 24);
}

/* Reads a whole number from 0 to `greatest` and the comma after it, or gives -1. */
static int read_number(FILE *file, int greatest)
{
    float value;
    int valid = fscanf(file, "%f , ", &value) == 1 && value >= 0 && value <= (float)greatest;
    return valid && value == floorf(value) ? (int)value : -1;
}

static void read_sets(const char *path, Set *training, Set *held_out)
{
    FILE *file = fopen(path, "r");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    (void)!fscanf(file, "\xEF\xBB\xBF"); /* Skips a byte-order mark, if there is one. */
    for (int row = 0; !feof(file); row++) {
        Set *set = row % 5 == 4 ? held_out : training;
        if (set->rows == MAX_ROWS)
            fail("digits: this example takes at most 5119 rows");
        for (int column = 0; column <= PIXELS; column++) {
            int greatest = column < PIXELS ? INK : DIGITS - 1, value = read_number(file, greatest);
            if (value < 0) {
                fprintf(stderr, "%s, row %d, column %d: expected a number from 0 to %d\n", path,
                        row + 1, column + 1, greatest);
                exit(EXIT_FAILURE);
            }
            if (column < PIXELS)
                set->pixels[set->rows][column] = (float)value;
            else
                set->digits[set->rows++] = value;
        }
    }
    fclose(file);
    if (held_out->rows == 0)
        fail("digits: the file needs at least 5 rows");
}

static void scale_pixels(Set *set)
{
    float greatest = INK;
    int64_t shape[] = {set->rows, PIXELS};
    LkTensor pixels = tensor(set->pixels, 2, shape), divisor = tensor(&greatest, 0, NULL);
    check(nts_DivAuto(&pixels, &divisor, &pixels, 0, 0));
}

/* out = in * weights^T + bias, for a batch. */
static void apply_layer(const float *in, int inputs, const float *weights, const float *bias,
                        float *out, int outputs)
{
    for (int row = 0; row < BATCH; row++)
        memcpy(out + row * outputs, bias, outputs * sizeof *bias);
    SimdGemm32fNT(BATCH, outputs, inputs, &ONE, in, inputs, weights, inputs, &ONE, out, outputs);
}

/* The gradients of a layer's weights and bias, from its input and the error of its output. */
static void layer_gradient(const float *in, int inputs, const float *error, int outputs,
                           float *weights, float *bias)
{
    float transposed[HIDDEN][BATCH];
    for (int output = 0; output < outputs; output++) {
        bias[output] = 0;
        for (int row = 0; row < BATCH; row++)
            bias[output] += transposed[output][row] = error[row * outputs + output];
    }
    SimdGemm32fNN(outputs, inputs, BATCH, &ONE, *transposed, BATCH, in, inputs, &ZERO, weights,
                  inputs);
}

/* The gradient of the cross-entropy on a random batch. */
static void batch_gradient(const Network *net, const Set *set, Network *gradient)
{
    float in[BATCH][PIXELS], hidden[BATCH * HIDDEN], out[BATCH][DIGITS];
    float hidden_error[BATCH * HIDDEN];
    int digits[BATCH];
    for (int row = 0; row < BATCH; row++) {
        int chosen = (int)((double)uniform() * set->rows);
        memcpy(in[row], set->pixels[chosen], sizeof in[row]);
        digits[row] = set->digits[chosen];
    }

    apply_layer(*in, PIXELS, *net->hidden_weights, net->hidden_bias, hidden, HIDDEN);
    for (int i = 0; i < BATCH * HIDDEN; i++)
        hidden[i] = fmaxf(hidden[i], 0);
    apply_layer(hidden, HIDDEN, *net->output_weights, net->output_bias, *out, DIGITS);
    int64_t shape[] = {BATCH, DIGITS};
    LkTensor scores = tensor(out, 2, shape);
    check(hpt_softmax(&scores, &scores, -1));

    for (int row = 0; row < BATCH; row++)
        out[row][digits[row]] -= 1;
    layer_gradient(hidden, HIDDEN, *out, DIGITS, *gradient->output_weights, gradient->output_bias);
    SimdGemm32fNN(BATCH, HIDDEN, DIGITS, &ONE, *out, DIGITS, *net->output_weights, HIDDEN, &ZERO,
                  hidden_error, HIDDEN);
    for (int i = 0; i < BATCH * HIDDEN; i++)
        hidden_error[i] *= hidden[i] > 0;
    layer_gradient(*in, PIXELS, hidden_error, HIDDEN, *gradient->hidden_weights,
                   gradient->hidden_bias);
    check(lk_take_status()); /* The products return no status of their own. */
}

/* AdaGrad: each parameter moves by its gradient over the root of its summed squares. */
static void train(Network *net, const Set *set)
{
    static Network gradient;
    static float squares[PARAMETERS], steps[PARAMETERS], roots[PARAMETERS];
    float *parameters = (float *)net, *slopes = (float *)&gradient;
    int64_t shape[] = {PARAMETERS};
    LkTensor step = tensor(steps, 1, shape), root = tensor(roots, 1, shape);
    LkTensor all = tensor(parameters, 1, shape);

    for (int i = 0; i < PARAMETERS; i++)
        parameters[i] = 0.2f * uniform() - 0.1f;
    for (int batch = 0; batch < EPOCHS * set->rows / BATCH; batch++) {
        batch_gradient(net, set, &gradient);
        for (int i = 0; i < PARAMETERS; i++) {
            squares[i] += slopes[i] * slopes[i];
            steps[i] = -0.05f * slopes[i];
            roots[i] = sqrtf(squares[i] + 1e-6f);
        }
        check(nts_Div(&step, &root, &all, 1, 0)); /* all = step / root + all */
    }
}

static void inner_product(int rows, const float *in, int inputs, const float *weights,
                          const float *bias, SimdConvolutionActivationType activation, float *out,
                          int outputs)
{
    void *layer = SimdSynetInnerProduct32fInit(rows, inputs, outputs, SimdTrue, activation);
    check(lk_take_status());
    SimdSynetInnerProduct32fSetParams(layer, weights, NULL, bias, NULL);
    SimdSynetInnerProduct32fForward(layer, in, out);
    SimdRelease(layer);
    check(lk_take_status());
}

static int count_right(const Network *net, const Set *set)
{
    static float hidden[MAX_ROWS][HIDDEN], scores[MAX_ROWS][DIGITS];
    inner_product(set->rows, *set->pixels, PIXELS, *net->hidden_weights, net->hidden_bias,
                  SimdConvolutionActivationRelu, *hidden, HIDDEN);
    inner_product(set->rows, *hidden, HIDDEN, *net->output_weights, net->output_bias,
                  SimdConvolutionActivationIdentity, *scores, DIGITS);
    int right = 0;
    for (int row = 0; row < set->rows; row++) {
        int best = 0;
        for (int digit = 1; digit < DIGITS; digit++)
            if (scores[row][digit] > scores[row][best])
                best = digit;
        right += best == set->digits[row];
    }
    return right;
}

int main(int argc, char **argv)
{
    static Set training, held_out;
    static Network net;
    if (argc != 2)
        fail("usage: digits FILE");
    print_back_end("digits");

    read_sets(argv[1], &training, &held_out);
    scale_pixels(&training);
    scale_pixels(&held_out);
    train(&net, &training);
    int right = count_right(&net, &held_out);
    printf("  trained on %d rows; %d of %d held-out rows are right: accuracy %.4f\n", training.rows,
           right, held_out.rows, (double)right / held_out.rows);
    return 0;
}
