#include "html.h"

const PhRenderer ph_renderer_html = {
    .name = "html",
    .extensions = ".html .htm",
    .report = html_report,
    .history = html_history,
};
