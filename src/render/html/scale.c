#include "scale.h"

#include "perfhist/unit.h"

#include <math.h>

/* An outlier is far once it is further from the levels than this many times their own span. */
#define OUTLIER_REACH 1.5

static PhExtent at_least(PhExtent range, double least_span)
{
    const double size = fmax(fabs(range.low), fabs(range.high));
    const double missing = (size > 0 ? size * least_span : 1) - (range.high - range.low);
    if (missing > 0)
        return (PhExtent){range.low - missing / 2, range.high + missing / 2};
    return range;
}

PhExtent ph_html_extent_of(const PhChart *chart, double least_span)
{
    PhExtent range = ph_extent_of_levels(chart, PH_HTML_BAND_DEVIATIONS);
    PhExtent near = {-INFINITY, INFINITY};
    if (chart->level_count) {
        const PhExtent levels = at_least(range, least_span);
        const double reach = OUTLIER_REACH * (levels.high - levels.low);
        near = (PhExtent){levels.low - reach, levels.high + reach};
    }
    for (size_t i = 0; i < chart->count; i++)
        range = ph_extent_with(range, CLAMP(chart->values[i], near.low, near.high));
    return at_least(range, least_span);
}

double ph_html_extent_depth(PhExtent range, double value)
{
    return fmin(fmax((range.high - value) / (range.high - range.low), 0), 1);
}

/* The least of 1, 2 or 5 times a power of ten that is at least `rough`. */
static double round_step(double rough)
{
    const double power = pow(10, floor(log10(rough)));
    const double digit = rough / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

size_t ph_html_extent_ticks(PhExtent range, const char *unit, double ticks[PH_HTML_MOST_TICKS])
{
    double shown_unit = 1;
    if (ph_unit_quantity(unit) == PH_QUANTITY_SIZE && range.high >= 1024)
        shown_unit = pow(1024, floor(log2(range.high) / 10));
    const double step =
        shown_unit * round_step((range.high - range.low) / shown_unit / PH_HTML_MOST_TICKS);
    const double first = ceil(range.low / step);
    size_t count = 0;
    for (; count < PH_HTML_MOST_TICKS && (first + count) * step <= range.high; count++)
        ticks[count] = (first + count) * step;
    return count;
}

static void keep_extremes(GArray *kept, const double *values, size_t start, size_t end)
{
    size_t lowest = start, highest = start;
    for (size_t i = start; i < end; i++) {
        if (values[i] < values[lowest])
            lowest = i;
        if (values[i] > values[highest])
            highest = i;
    }
    const size_t in_order[] = {MIN(lowest, highest), MAX(lowest, highest)};
    g_array_append_vals(kept, in_order, lowest == highest ? 1 : 2);
}

GArray *ph_html_thin(const double *values, size_t count, size_t limit)
{
    GArray *kept = g_array_sized_new(FALSE, FALSE, sizeof(size_t), MIN(count, limit));
    if (count <= limit) {
        for (size_t i = 0; i < count; i++)
            g_array_append_val(kept, i);
        return kept;
    }
    const size_t inner = count - 2, stretches = (limit - 2) / 2;
    keep_extremes(kept, values, 0, 1);
    for (size_t i = 0; i < stretches; i++)
        keep_extremes(kept, values, 1 + inner * i / stretches, 1 + inner * (i + 1) / stretches);
    keep_extremes(kept, values, count - 1, count);
    return kept;
}

void ph_html_thin_restore(GArray *kept, size_t point)
{
    guint at = kept->len;
    while (at > 0 && g_array_index(kept, size_t, at - 1) > point)
        at--;
    if (at == 0 || g_array_index(kept, size_t, at - 1) != point)
        g_array_insert_val(kept, at, point);
}
