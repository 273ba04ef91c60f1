#include "proto/text.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MINUS_SIGN "\xe2\x88\x92" /* U+2212, as typeset documents have it */

int gk_text_find(gk_text text, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (gk_text_is(text, words[i])) return i;
    return -1;
}

bool gk_text_number(gk_text text, char mark, double *value) {
    char digits[128];
    bool is_negated = gk_text_starts_with(text, gk_text_of(MINUS_SIGN));
    if (is_negated) text = (gk_text){text.data + 2, text.size - 2}; /* its last byte becomes - */
    if (text.size == 0 || text.size >= sizeof digits) return false;
    for (size_t i = 0; i < text.size; i++) {
        char c = (char)(is_negated && i == 0 ? '-' : text.data[i]);
        bool belongs = (c >= '0' && c <= '9') || c == '-' || c == '+' || c == 'e' || c == 'E';
        if (!belongs && c != mark) return false;
        digits[i] = (char)(belongs ? c : '.');
    }
    digits[text.size] = '\0';
    char *end;
    *value = strtod(digits, &end);
    return *end == '\0' && isfinite(*value);
}

/* The length of the character at `at`, or 0 if it is not well-formed (RFC 3629). */
static size_t read_character(gk_text text, size_t at, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data + at;
    *code = bytes[0];
    if (*code < 0x80) return 1;
    if (*code < 0xc0 || *code > 0xf4) return 0;
    size_t size = 2 + (size_t)(*code >= 0xe0) + (size_t)(*code >= 0xf0);
    if (size > text.size - at) return 0;
    *code &= 0xffU >> (size + 1);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[size] || *code > 0x10ffff || surrogate ? 0 : size;
}

/* Whether eight bytes are all from 1 to 127. */
static bool is_plain(const char *bytes) {
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return ((word | (word - ones)) & ones << 7) == 0;
}

size_t gk_text_valid_size(gk_text text) {
    size_t at = 0;
    while (text.size - at > 8 && is_plain(text.data + at)) at += 8;
    if (text.size >= 8 && text.size - at <= 8 && is_plain(text.data + text.size - 8))
        return text.size;
    while (at < text.size) {
        uint32_t code;
        size_t size = read_character(text, at, &code);
        if (size == 0 || code == 0) break;
        at += size;
    }
    return at;
}

static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

char *gk_text_show(gk_text text, char *out, size_t capacity) {
    size_t used = 0;
    for (size_t at = 0; at < text.size;) {
        if (capacity - used < 8) {
            memcpy(out + used, "...", 3);
            used += 3;
            break;
        }
        uint32_t code;
        size_t size = read_character(text, at, &code);
        if (size == 0 || is_control(code)) {
            used += (size_t)snprintf(out + used, 5, "\\x%02x", (uint8_t)text.data[at++]);
        } else {
            memcpy(out + used, text.data + at, size);
            used += size;
            at += size;
        }
    }
    out[used] = '\0';
    return out;
}
