#include "common/error.h"

GQuark error_domain(void)
{
    return g_quark_from_static_string("fueldbg");
}

void error_set(GError **error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(error_domain(), (int)code, format, arguments));
    va_end(arguments);
}
