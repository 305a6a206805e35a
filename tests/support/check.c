#include "check.h"

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    print_error("expected %s\"%s\" in:\n", wanted ? "" : "no ", part);
    g_printerr("%s\n", text ? text : "(null)");
    _fail(file, line);
}

void check_near(double value, double wanted, double tolerance, const char *file, int line)
{
    if (fabs(value - wanted) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", value, tolerance, wanted);
    _fail(file, line);
}

void check_no_error(const GError *error, const char *file, int line)
{
    if (!error)
        return;
    print_error("unexpected error: %s\n", error->message);
    _fail(file, line);
}

double random_normal(GRand *random)
{
    const double radius = sqrt(-2 * log(1 - g_rand_double(random)));
    return radius * cos(2 * G_PI * g_rand_double(random));
}
