#include "scene/names.h"

#include <stdio.h>
#include <string.h>

#include "core/math.h"
#include "core/text.h"

constexpr int MAX_QUOTED_LENGTH = 60;

static int fold_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool tw_equals_ignoring_case(const char *a, const char *b)
{
    while (*a && fold_case(*a) == fold_case(*b))
        a++, b++;
    return *a == *b;
}

size_t tw_find_name(const char *given, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && !tw_equals_ignoring_case(given, names[index]))
        index++;
    return index;
}

static void append_text(tw_error_fragment *fragment, const char *text)
{
    size_t used = strlen(fragment->text);
    snprintf(fragment->text + used, sizeof fragment->text - used, "%s", text);
}

tw_error_fragment tw_quote_text(const char *text)
{
    tw_error_fragment fragment;
    char escaped[MAX_QUOTED_LENGTH + 1], longer[2 * MAX_QUOTED_LENGTH];
    bool is_truncated = strlen(tw_escape_text(text, longer, sizeof longer)) > MAX_QUOTED_LENGTH;
    snprintf(fragment.text, sizeof fragment.text, "\"%s%s\"", tw_escape_text(text, escaped, sizeof escaped),
             is_truncated ? "..." : "");
    return fragment;
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

// Levenshtein's distance, ignoring case.
static size_t get_edit_distance(const char *given, const char *name)
{
    size_t row[MAX_QUOTED_LENGTH + 1], length = TW_MIN(strlen(given), MAX_QUOTED_LENGTH);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (fold_case(given[i - 1]) != *name);
            size_t added = TW_MIN(row[i], row[i - 1]) + 1;
            diagonal = row[i];
            row[i] = TW_MIN(replaced, added);
        }
    }
    return row[length];
}

tw_error_fragment tw_suggest_name(const char *given, const char *const *names, size_t count)
{
    tw_error_fragment fragment = {""};
    size_t min_distance = strlen(given) < 4 ? 2 : 3;
    for (size_t i = 0; i < count; i++) {
        size_t distance = get_edit_distance(given, names[i]);
        if (distance < min_distance) {
            min_distance = distance;
            // A no-break space or a Cyrillic letter makes the two look the same.
            snprintf(fragment.text, sizeof fragment.text, "did you mean %.100s%s?", tw_quote_text(names[i]).text,
                     is_ascii(names[i]) && !is_ascii(given) ? ", in plain ASCII" : "");
        }
    }
    if (fragment.text[0])
        return fragment;
    append_text(&fragment, count ? "expected " : "there are none");
    for (size_t i = 0; i < count; i++) {
        append_text(&fragment, i == 0 ? "" : i + 1 == count ? " or " : ", ");
        append_text(&fragment, names[i]);
    }
    return fragment;
}
