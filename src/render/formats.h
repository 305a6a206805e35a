/* The output formats, one file each, that renderers.c lists. */
#pragma once

#include "perfhist/render.h"

extern const PhRenderer ph_renderer_text;
extern const PhRenderer ph_renderer_json;
extern const PhRenderer ph_renderer_markdown;
extern const PhRenderer ph_renderer_junit;
extern const PhRenderer ph_renderer_csv;

/* events.c */
void ph_render_events_text(GString *out, const PhEvents *events);
void ph_render_events_json(GString *out, const PhEvents *events);
