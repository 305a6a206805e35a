/* The two pages. Each is one file that loads nothing and is complete without its script. */
#pragma once

#include "perfhist/render.h"

void ph_html_report(GString *out, const PhReport *report, const PhRenderOptions *options);
void ph_html_history(GString *out, const PhHistory *history, const PhRenderOptions *options);

extern const PhRenderer ph_renderer_html;
