#include "formats.h"

#include "json_values.h"
#include "perfhist/text.h"

void ph_render_events_text(GString *out, const PhEvents *events)
{
    g_string_append_printf(out, "%s\n", events->summary);
    for (size_t i = 0; i < events->recipe_count; i++) {
        const PhRecipe *recipe = &events->recipes[i];
        g_string_append_printf(out, "\n%s\n\n    %s\n\nIt gives:\n",
                               i == 0 ? "Measure with:" : "And with:", recipe->command);
        for (const char *const *gives = recipe->gives; *gives; gives++)
            g_string_append_printf(out, "  - %s\n", *gives);
    }
    /* A note may quote perf. */
    for (const char *const *note = events->notes; *note; note++) {
        g_autofree char *printable = ph_text_printable(*note);
        g_string_append_printf(out, "%s%s\n", note == events->notes ? "\n" : "", printable);
    }
}

static void put_list(json_object *object, const char *key, const char *const *texts)
{
    ph_json_put_texts(object, key, texts, g_strv_length((char **)texts));
}

void ph_render_events_json(GString *out, const PhEvents *events)
{
    json_object *answer = json_object_new_object();
    ph_json_put_text(answer, "counting", ph_counting_name(events->counting));
    ph_json_put_text(answer, "summary", events->summary);
    ph_json_put_text(answer, "events", events->events);
    json_object *recipes = ph_json_put_array(answer, "recipes");
    for (size_t i = 0; i < events->recipe_count; i++) {
        json_object *recipe = ph_json_add_object(recipes);
        ph_json_put_text(recipe, "command", events->recipes[i].command);
        put_list(recipe, "gives", events->recipes[i].gives);
    }
    put_list(answer, "notes", events->notes);
    ph_json_write_open_object(out, answer);
    g_string_append(out, "}\n");
}
