/*
 * Reads typed values out of a recording's header, for decode_header.c. A key that is absent or null
 * gives the fallback. The first wrong value is remembered and a harmless one is given, so that the
 * caller need check only at the end.
 */
#pragma once

#include <jansson.h>

#include "hwtop/frame.h"

struct decoder {
    struct arena *arena; /* for text */
    struct error *error;
    bool failed;
};

void decoder_require(struct decoder *decoder, bool holds, const char *key);

const char *decode_text(struct decoder *decoder, json_t *object, const char *key);
bool decode_flag(struct decoder *decoder, json_t *object, const char *key);
double decode_real(struct decoder *decoder, json_t *object, const char *key, double fallback);
uint64_t decode_unsigned(struct decoder *decoder, json_t *object, const char *key);

/* A number in [min, max]. The fallback is min. */
int decode_int(struct decoder *decoder, json_t *object, const char *key, int min, int max);

/* An array of at most max items; NULL, which jansson takes for an empty one, if there is none. */
json_t *decode_array(struct decoder *decoder, json_t *object, const char *key, size_t max);

/* The position of a word in a NULL-ended list. Words from later releases give the fallback. */
unsigned decode_word(json_t *word, const char *const *words, unsigned fallback);
enum missing decode_missing(const char *word); /* NULL for none */
