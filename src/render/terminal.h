/* Writes a document as plain text, aligned by display width and fitted to the window. */
#pragma once

#include "document.h"

#include "perfhist/render.h"

void ph_terminal_write(GString *out, const PhDocument *document, const PhRenderOptions *options);
