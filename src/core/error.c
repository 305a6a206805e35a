#include "perfhist/error.h"

GQuark ph_error_quark(void)
{
    return g_quark_from_static_string("perfhist-error");
}

void ph_warn(const PhWarnings *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    warnings->emit(message, warnings->data);
}
