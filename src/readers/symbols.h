/* Names of functions and source files, made the same from one build to the next. */
#pragma once

#include <glib.h>

/*
 * Without what compilers and profilers append: ".isra.0", " [clone .cold]", "@@GLIBC_2.34", Rust's
 * hash, callgrind's callers. Code without a symbol is named after `object`, which may be NULL.
 */
char *ph_symbol_function(const char *symbol, const char *object);

/* Relative to `root`, which may be NULL, if it is a file there; "" if the path says "unknown". */
char *ph_symbol_file(const char *path, const char *root);
