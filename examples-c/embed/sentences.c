#include "sentences.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Reads to the end without seeking, so that the file may be a pipe. */
static bool read_content(const char *path, char **content, size_t *size, Failure *failure)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return fail(failure, "%s: %s", path, strerror(errno));
    bool ok = true;
    *size = 0;
    for (size_t capacity = 4096; ok && !feof(stream); capacity *= 2) {
        char *larger = realloc(*content, capacity);
        if (larger) {
            *content = larger;
            *size += fread(larger + *size, 1, capacity - *size, stream);
        }
        if (!larger || ferror(stream))
            ok = fail(failure, "%s: %s", path, strerror(errno));
    }
    fclose(stream);
    return ok;
}

/* Parses a line that ends in a NUL, with room in `tokens`. Returns what is wrong, or NULL. */
static const char *parse_line(char *line, uint32_t *tokens, Sentence *sentence)
{
    size_t count = 0;
    do {
        if (!isdigit((unsigned char)*line))
            return "expected a token id";
        unsigned long long id = strtoull(line, &line, 10);
        if (id > UINT32_MAX)
            return "a token id is out of range: it needs more than 32 bits";
        tokens[count++] = (uint32_t)id;
        if (*line != ' ' && *line != '\t')
            return "expected a space or a tab after a token id";
    } while (*line++ == ' ');
    *sentence = (Sentence){tokens, count, line};
    return NULL;
}

static bool parse(Sentences *sentences, size_t size, const char *path, Failure *failure)
{
    char *line = sentences->content, *end = line + size;
    if (size == 0)
        return fail(failure, "%s is empty", path);
    if (memchr(line, '\0', size))
        return fail(failure, "%s is not a file of tokens from prepare.py: it is not text", path);
    if (end[-1] != '\n')
        return fail(failure, "%s is truncated: its last line does not end", path);

    for (char *c = line; c < end; c++)
        if (*c == '\n') {
            *c = '\0';
            sentences->count++;
        }
    sentences->items = calloc(sentences->count, sizeof *sentences->items);
    /* A token takes a digit and a separator at the least. */
    uint32_t *tokens = sentences->tokens = calloc(size / 2 + 1, sizeof *tokens);
    if (!sentences->items || !tokens)
        return fail(failure, "out of memory for %s", path);

    for (size_t i = 0; i < sentences->count; i++) {
        const char *fault = parse_line(line, tokens, &sentences->items[i]);
        if (fault)
            return fail(failure, "%s, line %zu: %s", path, i + 1, fault);
        tokens += sentences->items[i].token_count;
        line += strlen(line) + 1;
    }
    return true;
}

bool sentences_read(Sentences *sentences, const char *path, Failure *failure)
{
    size_t size = 0;
    *sentences = (Sentences){0};
    bool ok = read_content(path, &sentences->content, &size, failure) &&
              parse(sentences, size, path, failure);
    if (!ok)
        sentences_free(sentences);
    return ok;
}

void sentences_free(Sentences *sentences)
{
    free(sentences->items);
    free(sentences->content);
    free(sentences->tokens);
}
