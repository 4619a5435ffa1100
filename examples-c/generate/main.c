/*
 * generate WEIGHTS STORAGE MAX_TOKENS: reads the token ids of a prompt from stdin, and prints those
 * of the answer as they come, one on each line. It always takes the likeliest token.
 *
 * prepare.py writes the weights, and chat.py turns text into tokens and back.
 */

#define _POSIX_C_SOURCE 199309L /* For clock_gettime. */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "decoder.h"

static void stop(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("generate: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        stop("out of memory");
    return memory;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static uint32_t parse_number(const char *name, const char *text, uint32_t least)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (*end || value < least || value > UINT32_MAX)
        stop("%s must be a number from %lu to %lu, not \"%s\"", name, (unsigned long)least,
             (unsigned long)UINT32_MAX, text);
    return (uint32_t)value;
}

/* Reads up to `room` token ids, and returns their number. */
static size_t read_prompt(uint32_t *tokens, size_t room)
{
    size_t count = 0;
    for (char word[32]; scanf("%31s", word) == 1; count++) {
        if (count == room)
            stop("the prompt is too long: the model takes at most %zu tokens", room);
        tokens[count] = parse_number("a token id", word, 0);
    }
    if (ferror(stdin))
        stop("cannot read the prompt: %s", strerror(errno));
    if (count == 0)
        stop("the prompt is empty");
    return count;
}

enum { BLOCK = 64 };

/* Whether a block has a logit above `best`, or a NaN. Compilers vectorise this loop. */
static bool exceeds(const float *block, float best)
{
    int below = 0;
    for (int i = 0; i < BLOCK; i++)
        below += block[i] <= best;
    return below < BLOCK;
}

/* The first of the greatest logits. Only the few blocks that raise the maximum are searched. */
static uint32_t likeliest(const float *logits, size_t count)
{
    size_t best = 0;
    for (size_t start = 0; start < count; start += BLOCK) {
        if (start + BLOCK <= count && !exceeds(logits + start, logits[best]))
            continue;
        for (size_t i = start; i < start + BLOCK && i < count; i++) {
            if (!isfinite(logits[i]))
                stop("the weights are damaged: a logit is %g", logits[i]);
            if (logits[i] > logits[best])
                best = i;
        }
    }
    return (uint32_t)best;
}

/* Adds tokens to the context, and returns the one that follows them. */
static uint32_t predict(Decoder *decoder, const uint32_t *tokens, size_t count, float *logits)
{
    Failure failure;
    if (!decoder_feed(decoder, tokens, count, 0, 1, logits, &failure))
        stop("%s", failure.message);
    return likeliest(logits, decoder_vocabulary(decoder));
}

static void answer(Decoder *decoder, const uint32_t *prompt, size_t length, size_t max_tokens)
{
    float *logits = allocate(decoder_vocabulary(decoder), sizeof *logits);
    double start = seconds();
    uint32_t token = predict(decoder, prompt, length, logits);
    double prompt_end = seconds();

    size_t steps = 0;
    for (; token != decoder_end_token(decoder); steps++) {
        if (steps == max_tokens) {
            fprintf(stderr, "generate: the answer is cut off at MAX_TOKENS, %zu\n", max_tokens);
            break;
        }
        if (printf("%lu\n", (unsigned long)token) < 0 || fflush(stdout) != 0)
            stop("cannot write the answer: %s", strerror(errno));
        if (decoder_room(decoder) == 0) {
            fprintf(stderr, "generate: the answer is cut off, as the context is full\n");
            break;
        }
        token = predict(decoder, &token, 1, logits);
    }
    double end = seconds();

    fprintf(stderr, "generate: lanekit %s on %s, threads: %d\n", lk_version(), lk_isa(),
            (int)lk_get_num_threads());
    fprintf(stderr, "  prompt: %zu tokens, %.0f a second\n", length, length / (prompt_end - start));
    if (steps > 0)
        fprintf(stderr, "  answer: %zu tokens, %.0f a second\n", steps, steps / (end - prompt_end));
    free(logits);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        stop("usage: generate WEIGHTS f32|bf16|f16|q8_0|q4_0 MAX_TOKENS < TOKEN_IDS");
    size_t max_tokens = parse_number("MAX_TOKENS", argv[3], 1);
    /* Every CPU, unless the user has chosen. */
    if (!getenv("LANEKIT_NUM_THREADS"))
        lk_set_num_threads(0);

    Failure failure;
    Decoder *decoder = decoder_load(argv[1], argv[2], &failure);
    if (!decoder)
        stop("%s", failure.message);
    uint32_t *prompt = allocate(decoder_room(decoder), sizeof *prompt);
    answer(decoder, prompt, read_prompt(prompt, decoder_room(decoder)), max_tokens);
    free(prompt);
    decoder_free(decoder);
    return 0;
}
