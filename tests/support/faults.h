/* A SQLite VFS that passes every call on to the real one, until it is told to fail. */
#pragma once

#include <stdbool.h>

typedef enum {
    FAULT_IO_ERROR,  /* of any open, read, write, truncation, sync or deletion */
    FAULT_DISK_FULL, /* of writes alone */
} FaultKind;

/* Fails the `call`th such call from now, counting from 1, and if `lasting` every one after it. */
void faults_start(FaultKind kind, int call, bool lasting);

/* Whether a call was failed. Every connection must have been closed. */
bool faults_stop(void);
