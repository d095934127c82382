#include "core/text.h"

#include <string.h>
#include <utf8proc.h>

#include "core/assert.h"

// Excludes controls, line and paragraph separators, unassigned code points and bidirectional overrides.
static bool is_printable(utf8proc_int32_t code_point)
{
    utf8proc_category_t category = utf8proc_category(code_point);
    return category != UTF8PROC_CATEGORY_CC && category != UTF8PROC_CATEGORY_CN && category != UTF8PROC_CATEGORY_ZL &&
           category != UTF8PROC_CATEGORY_ZP && !(code_point >= 0x202a && code_point <= 0x202e) &&
           !(code_point >= 0x2066 && code_point <= 0x2069);
}

const char *tw_escape_text(const char *text, char *out, size_t size)
{
    TW_ASSERT(size > 0);
    size_t used = 0;
    for (const char *end = text + strlen(text); text < end;) {
        utf8proc_int32_t code_point;
        utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text, end - text, &code_point);
        bool is_copied = length > 0 && is_printable(code_point);
        size_t written = is_copied ? (size_t)length : strlen("\\xNN");
        if (used + written >= size)
            break;
        if (is_copied)
            memcpy(out + used, text, written);
        else
            snprintf(out + used, size - used, "\\x%02x", (unsigned char)*text);
        used += written;
        text += is_copied ? length : 1;
    }
    out[used] = 0;
    return out;
}

const char *tw_find_credential(const char *text, size_t *length)
{
    constexpr size_t MIN_LENGTH = 37; // longer than a UUID, and shorter than a key (47) that lost its end
    for (const char *dash = text; (dash = strchr(dash, '-')); dash++) {
        if (!(dash - text >= 3 && memcmp(dash - 3, "key", 3) == 0) &&
            !(dash - text >= 5 && memcmp(dash - 5, "token", 5) == 0))
            continue;
        *length = strspn(dash + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
        if (*length >= MIN_LENGTH)
            return dash + 1;
    }
    return nullptr;
}
