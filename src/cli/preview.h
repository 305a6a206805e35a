/* What `ingest --dry-run` understood: a row for each file, benchmark and metric. */
#pragma once

#include "perfhist/arena.h"
#include "perfhist/results.h"
#include "perfhist/run.h"

typedef struct PhPreview PhPreview;

PhPreview *ph_preview_new(PhArena *arena);
void ph_preview_free(PhPreview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhPreview, ph_preview_free)

void ph_preview_start_input(PhPreview *preview, const char *file, const char *format);
/* A PhRunFunc. */
bool ph_preview_add(const PhRun *run, void *preview, GError **error);
/* Borrows from the preview. */
PhListing ph_preview_listing(const PhPreview *preview);
