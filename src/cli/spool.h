/*
 * Output that is held in a temporary file until it is whole. So a file is never left half written,
 * and a slow reader at the end of a pipe never keeps the database locked.
 */
#pragma once

#include "perfhist/error.h"

typedef struct PhSpool PhSpool;

/* `path` is NULL for standard output. */
PhSpool *ph_spool_open(const char *path, GError **error);
bool ph_spool_write(PhSpool *spool, const GString *text, GError **error);
bool ph_spool_deliver(PhSpool *spool, GError **error);
void ph_spool_free(PhSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhSpool, ph_spool_free)
