#include "preview.h"

enum { FILE_NAME, FORMAT, BENCHMARK, METRIC, DIRECTION, RUNS, VALUE, COLUMN_COUNT };

/* The value is the last run's. */
static const PhColumn columns[COLUMN_COUNT] = {
    [FILE_NAME] = {"file"},
    [FORMAT] = {"format"},
    [BENCHMARK] = {"benchmark"},
    [METRIC] = {"metric"},
    [DIRECTION] = {"direction"},
    [RUNS] = {"runs", PH_CELL_COUNT},
    [VALUE] = {"value", PH_CELL_VALUE},
};

struct PhPreview {
    PhArena *arena;
    GArray *cells;
    GHashTable *rows; /* of this input: a benchmark and metric to its row + 1 */
    const char *file, *format;
};

PhPreview *ph_preview_new(PhArena *arena)
{
    PhPreview *preview = g_new(PhPreview, 1);
    *preview = (PhPreview){arena, g_array_new(FALSE, FALSE, sizeof(PhCell)),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return preview;
}

void ph_preview_free(PhPreview *preview)
{
    g_array_unref(preview->cells);
    g_hash_table_unref(preview->rows);
    g_free(preview);
}

void ph_preview_start_input(PhPreview *preview, const char *file, const char *format)
{
    preview->file = ph_arena_copy(preview->arena, file);
    preview->format = format;
    g_hash_table_remove_all(preview->rows);
}

static PhCell *row_of(PhPreview *preview, const char *benchmark, const PhValue *value)
{
    g_autofree char *key = g_strjoin("\n", benchmark, value->metric, value->unit, NULL);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(preview->rows, key));
    if (!number) {
        const PhTraits traits = ph_metric_traits(value->metric, value->unit, value->direction);
        const PhCell row[COLUMN_COUNT] = {
            [FILE_NAME] = {preview->file},
            [FORMAT] = {preview->format},
            [BENCHMARK] = {ph_arena_copy(preview->arena, benchmark)},
            [METRIC] = {ph_arena_copy(preview->arena, value->metric)},
            [DIRECTION] = {traits.direction ? ph_direction_name(traits.direction) : NULL},
            [RUNS] = {.number = ph_number_whole(0)},
            [VALUE] = {ph_arena_copy(preview->arena, value->unit)},
        };
        g_array_append_vals(preview->cells, row, COLUMN_COUNT);
        number = preview->cells->len / COLUMN_COUNT;
        g_hash_table_insert(preview->rows, g_steal_pointer(&key), GSIZE_TO_POINTER(number));
    }
    return &g_array_index(preview->cells, PhCell, (number - 1) * COLUMN_COUNT);
}

bool ph_preview_add(const PhRun *run, void *preview, G_GNUC_UNUSED GError **error)
{
    for (guint i = 0; i < run->values->len; i++) {
        const PhValue *value = &g_array_index(run->values, PhValue, i);
        PhCell *row = row_of(preview, run->benchmark, value);
        row[RUNS].number.whole++;
        row[VALUE].number = value->number;
    }
    if (run->profile->len > 0) {
        const PhValue profile = {"(profile)", "entries"};
        PhCell *row = row_of(preview, run->benchmark, &profile);
        row[RUNS].number.whole++;
        row[VALUE].number = ph_number_whole(run->profile->len);
    }
    return true;
}

PhListing ph_preview_listing(const PhPreview *preview)
{
    return (PhListing){"understood", columns, COLUMN_COUNT, (const void *)preview->cells->data,
                       preview->cells->len / COLUMN_COUNT};
}
