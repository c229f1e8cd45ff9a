#include "recording/decoder.h"

#include <math.h>
#include <string.h>

#include "hwtop/text.h"

void decoder_require(struct decoder *decoder, bool holds, const char *key)
{
    if (!holds && !decoder->failed)
        error_set(decoder->error, "'%s' is missing or not valid", key);
    decoder->failed |= !holds;
}

static json_t *look_up(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);

    return json_is_null(value) ? NULL : value;
}

const char *decode_text(struct decoder *decoder, json_t *object, const char *key)
{
    json_t *value = look_up(object, key);
    const char *text = json_string_value(value);

    decoder_require(decoder, !value || text, key);
    return text && *text ? text_clean(arena_strdup(decoder->arena, text)) : "";
}

bool decode_flag(struct decoder *decoder, json_t *object, const char *key)
{
    json_t *value = look_up(object, key);

    decoder_require(decoder, !value || json_is_boolean(value), key);
    return json_is_true(value);
}

double decode_real(struct decoder *decoder, json_t *object, const char *key, double fallback)
{
    json_t *value = look_up(object, key);

    decoder_require(decoder, !value || json_is_number(value), key);
    return json_is_number(value) ? json_number_value(value) : fallback;
}

uint64_t decode_unsigned(struct decoder *decoder, json_t *object, const char *key)
{
    json_t *value = look_up(object, key);
    double number = decode_real(decoder, object, key, 0); /* jq may rewrite a large one as such */
    bool valid = number >= 0 && number < 0x1p63;

    decoder_require(decoder, valid, key);
    if (!valid)
        return 0;
    return json_is_integer(value) ? (uint64_t)json_integer_value(value) : (uint64_t)number;
}

int decode_int(struct decoder *decoder, json_t *object, const char *key, int min, int max)
{
    double number = decode_real(decoder, object, key, min);
    bool valid = number >= min && number <= max && number == trunc(number);

    decoder_require(decoder, valid, key);
    return valid ? (int)number : min;
}

json_t *decode_array(struct decoder *decoder, json_t *object, const char *key, size_t max)
{
    json_t *value = look_up(object, key);

    decoder_require(decoder, !value || json_is_array(value), key);
    if (json_array_size(value) <= max)
        return value;
    if (!decoder->failed)
        error_set(decoder->error, "'%s' has more than %zu items", key, max);
    decoder->failed = true;
    return NULL;
}

unsigned decode_word(json_t *word, const char *const *words, unsigned fallback)
{
    for (unsigned i = 0; json_is_string(word) && words[i]; i++)
        if (strcmp(json_string_value(word), words[i]) == 0)
            return i;
    return fallback;
}

enum missing decode_missing(const char *word)
{
    for (enum missing missing = MISSING_NONE; missing <= MISSING_FORBIDDEN; missing++)
        if (strcmp(word ? word : "", missing_name(missing)) == 0)
            return missing;
    return MISSING_UNSUPPORTED;
}
