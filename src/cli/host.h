/* What the environment says of this machine and of the CI job. Each is NULL where it is silent. */
#pragma once

#include "perfhist/arena.h"

const char *ph_host_cpu(PhArena *arena);

/* The branch being built, which CI's detached checkout does not name. `main_branch` may be NULL. */
const char *ph_ci_branch(PhArena *arena, const char *main_branch);
/* The branch that the pull request being built is for. */
const char *ph_ci_base_branch(void);
/* The job's address, or its number. */
const char *ph_ci_job(PhArena *arena);
