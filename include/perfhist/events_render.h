/* The answer of `perfhist events`, for people and for scripts. */
#pragma once

#include "perfhist/events.h"

void ph_render_events_text(GString *out, const PhEvents *events);
void ph_render_events_json(GString *out, const PhEvents *events);
