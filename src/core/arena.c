#include "perfhist/arena.h"

struct PhArena {
    GPtrArray *blocks;
};

PhArena *ph_arena_new(void)
{
    PhArena *arena = g_new(PhArena, 1);
    arena->blocks = g_ptr_array_new_with_free_func(g_free);
    return arena;
}

void ph_arena_free(PhArena *arena)
{
    g_ptr_array_unref(arena->blocks);
    g_free(arena);
}

void *ph_arena_take(PhArena *arena, void *block)
{
    if (block)
        g_ptr_array_add(arena->blocks, block);
    return block;
}

void *ph_arena_take_array(PhArena *arena, GArray *array, size_t *count)
{
    *count = array->len;
    return ph_arena_take(arena, g_array_free(array, FALSE));
}

const char *ph_arena_copy(PhArena *arena, const char *text)
{
    return ph_arena_take(arena, g_strdup(text));
}

const char *ph_arena_printf(PhArena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ph_arena_take(arena, text);
}
