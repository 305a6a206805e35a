#include "faults.h"

#include <glib.h>
#include <sqlite3.h>

/* SQLite gives a file two tables of methods at most: a database's, and a journal's. */
#define MOST_TABLES 2

typedef struct {
    sqlite3_io_methods faulty; /* first, so that a file's methods lead here */
    const sqlite3_io_methods *real;
} Methods;

static struct {
    sqlite3_vfs faulty;
    sqlite3_vfs *real;
    Methods methods[MOST_TABLES];
    FaultKind kind;
    int calls_left;
    bool lasting;
} shim;

static bool must_fail(bool is_write)
{
    if (shim.kind == FAULT_DISK_FULL && !is_write)
        return false;
    shim.calls_left--;
    return shim.calls_left == 0 || (shim.calls_left < 0 && shim.lasting);
}

static const sqlite3_io_methods *real_methods(const sqlite3_file *file)
{
    return ((const Methods *)file->pMethods)->real;
}

static int faulty_read(sqlite3_file *file, void *bytes, int count, sqlite3_int64 offset)
{
    return must_fail(false) ? SQLITE_IOERR_READ
                            : real_methods(file)->xRead(file, bytes, count, offset);
}

/* A write that fails is torn: half of it gets through. */
static int faulty_write(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset)
{
    if (!must_fail(true))
        return real_methods(file)->xWrite(file, bytes, count, offset);
    if (shim.calls_left == 0 && count > 1)
        real_methods(file)->xWrite(file, bytes, count / 2, offset);
    return shim.kind == FAULT_DISK_FULL ? SQLITE_FULL : SQLITE_IOERR_WRITE;
}

static int faulty_truncate(sqlite3_file *file, sqlite3_int64 size)
{
    return must_fail(false) ? SQLITE_IOERR_TRUNCATE : real_methods(file)->xTruncate(file, size);
}

/* No power is cut here, so a real sync would only cost time. */
static int faulty_sync(G_GNUC_UNUSED sqlite3_file *file, G_GNUC_UNUSED int flags)
{
    return must_fail(false) ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static const sqlite3_io_methods *wrap(const sqlite3_io_methods *real)
{
    Methods *methods = shim.methods;
    for (; methods->real && methods->real != real; methods++)
        g_assert(methods + 1 < shim.methods + MOST_TABLES);
    *methods = (Methods){*real, real};
    methods->faulty.xRead = faulty_read;
    methods->faulty.xWrite = faulty_write;
    methods->faulty.xTruncate = faulty_truncate;
    methods->faulty.xSync = faulty_sync;
    return &methods->faulty;
}

static int faulty_open(G_GNUC_UNUSED sqlite3_vfs *vfs, const char *name, sqlite3_file *file,
                       int flags, int *granted)
{
    file->pMethods = NULL;
    const int status =
        must_fail(false) ? SQLITE_IOERR : shim.real->xOpen(shim.real, name, file, flags, granted);
    if (file->pMethods)
        file->pMethods = wrap(file->pMethods);
    return status;
}

static int faulty_delete(G_GNUC_UNUSED sqlite3_vfs *vfs, const char *name, G_GNUC_UNUSED int sync)
{
    return must_fail(false) ? SQLITE_IOERR_DELETE : shim.real->xDelete(shim.real, name, false);
}

void faults_start(FaultKind kind, int call, bool lasting)
{
    shim.real = sqlite3_vfs_find(NULL);
    shim.faulty = *shim.real;
    shim.faulty.zName = "faulty";
    shim.faulty.xOpen = faulty_open;
    shim.faulty.xDelete = faulty_delete;
    shim.kind = kind;
    shim.calls_left = call;
    shim.lasting = lasting;
    sqlite3_vfs_register(&shim.faulty, true);
}

bool faults_stop(void)
{
    sqlite3_vfs_unregister(&shim.faulty);
    sqlite3_vfs_register(shim.real, true);
    return shim.calls_left <= 0;
}
