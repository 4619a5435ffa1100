/* Reads the cases, places their fields in buffers, and compares those after each call. */

#include <math.h>

#include "harness.h"

/* The room for a name, which the widths in the formats below leave for its terminator. */
enum { NAME_SIZE = 96 };

typedef struct {
    char key[NAME_SIZE];
    char kind;
    size_t size, count;
    unsigned char *recorded, *buffer;
} Field;

struct Case {
    Case *next;
    char name[NAME_SIZE], function[NAME_SIZE];
    size_t field_count;
    Field *fields;
};

static Case *cases;

static bool read_field(FILE *file, Field *field) {
    size_t bits;
    if (fscanf(file, "%95s %c%zu %zu", field->key, &field->kind, &bits, &field->count) != 4) {
        return false;
    }
    field->size = bits / 8;
    field->recorded = allocate(field->count * field->size);
    for (size_t i = 0; i < field->count * field->size; i++) {
        if (fscanf(file, "%2hhx", &field->recorded[i]) != 1) {
            return false;
        }
    }
    return true;
}

void load_cases(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file) {
        fail("cannot open %s", path);
    }
    Case c;
    while (fscanf(file, "%95s %95s %zu", c.name, c.function, &c.field_count) == 3) {
        c.fields = allocate(c.field_count * sizeof *c.fields);
        for (size_t i = 0; i < c.field_count; i++) {
            if (!read_field(file, &c.fields[i])) {
                fail("%s: field %zu is malformed", c.name, i);
            }
        }
        c.next = cases;
        cases = memcpy(allocate(sizeof c), &c, sizeof c);
    }
    fclose(file);
}

static const Field *find(const Case *c, const char *key) {
    for (size_t i = 0; i < c->field_count; i++) {
        if (strcmp(c->fields[i].key, key) == 0) {
            return &c->fields[i];
        }
    }
    return NULL;
}

/* A field of one element, whose kind is among `kinds`. */
static const Field *scalar(const Case *c, const char *key, const char *kinds) {
    const Field *field = find(c, key);
    if (!field || field->count != 1 || !strchr(kinds, field->kind)) {
        fail("%s has no scalar %s of kind %s", c->name, key, kinds);
    }
    return field;
}

static double from_bfloat16(uint16_t bits) {
    union {
        uint32_t bits;
        float value;
    } widened = {(uint32_t)bits << 16};
    return widened.value;
}

static double from_binary16(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 0   ? ldexp(fraction, -24)
                       : exponent < 31 ? ldexp(1024 + fraction, exponent - 25)
                       : fraction      ? NAN
                                       : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

/* An element of `data`, which holds the field's type of float. */
static double float_at(const Field *field, const void *data, size_t index) {
    const uint16_t *halves = data;
    switch (field->size) {
    case sizeof(uint16_t):
        return field->kind == 'B' ? from_bfloat16(halves[index]) : from_binary16(halves[index]);
    case sizeof(float):
        return ((const float *)data)[index];
    default:
        return ((const double *)data)[index];
    }
}

void *array(const Case *c, const char *key) {
    const Field *field = find(c, key);
    return field ? field->buffer : NULL;
}

size_t length(const Case *c, const char *key) {
    const Field *field = find(c, key);
    return field ? field->count : 0;
}

LkDataType data_type(const Case *c, const char *key) {
    static const uint8_t codes[] = {['I'] = LK_DTYPE_INT, ['U'] = LK_DTYPE_UINT,
                                    ['F'] = LK_DTYPE_FLOAT, ['B'] = LK_DTYPE_BFLOAT,
                                    ['L'] = LK_DTYPE_BOOL};
    const Field *field = find(c, key);
    if (!field) {
        fail("%s has no field %s", c->name, key);
    }
    return (LkDataType){codes[(int)field->kind], 8 * field->size, 1};
}

int64_t integer(const Case *c, const char *key) {
    return *(const int64_t *)scalar(c, key, "I")->recorded;
}

double real(const Case *c, const char *key) {
    const Field *field = scalar(c, key, "FI");
    return field->kind == 'F' ? float_at(field, field->recorded, 0) : integer(c, key);
}

void set_integer(const Case *c, const char *key, int64_t value) {
    *(int64_t *)scalar(c, key, "I")->buffer = value;
}

void set_real(const Case *c, const char *key, double value) {
    const Field *field = scalar(c, key, "F");
    if (field->size == sizeof(float)) {
        *(float *)field->buffer = (float)value;
    } else {
        *(double *)field->buffer = value;
    }
}

static bool is_close(const Case *c, double got, double want) {
    if (!isfinite(want)) {
        return got == want || (isnan(got) && isnan(want));
    }
    return fabs(got - want) <= real(c, "atol") + real(c, "rtol") * fabs(want);
}

static void check_field(const Case *c, const Field *field) {
    char key[NAME_SIZE + sizeof "_out"];
    snprintf(key, sizeof key, "%s_out", field->key);
    const Field *after = find(c, key);
    const void *expected = (after ? after : field)->recorded;
    if (after && strchr("FB", field->kind)) {
        for (size_t i = 0; i < field->count; i++) {
            double got = float_at(field, field->buffer, i);
            double want = float_at(field, expected, i);
            if (!is_close(c, got, want)) {
                fail("%s: %s[%zu] is %.9g, not %.9g", c->name, field->key, i, got, want);
            }
        }
    } else if (memcmp(field->buffer, expected, field->count * field->size) != 0) {
        fail("%s: %s %s", c->name, field->key, after ? "is not as recorded" : "has changed");
    }
}

void replay(const char *function, void (*call)(const Case *)) {
    for (Case *c = cases; c; c = c->next) {
        if (strcmp(c->function, function) != 0) {
            continue;
        }
        for (Field *field = c->fields; field < c->fields + c->field_count; field++) {
            field->buffer = place(field->recorded, field->count, field->size);
        }
        call(c);
        check_accepted(c->name);
        for (size_t i = 0; i < c->field_count; i++) {
            check_field(c, &c->fields[i]);
        }
        release_buffers(c->name);
        report(placement(), c->name);
    }
}
