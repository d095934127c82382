#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

bool tw_fail(tw_error *error, const char *format, ...)
{
    if (!error)
        return false;
    tw_error message; // an argument may be the earlier text of `error`
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    *error = message;
    return false;
}
