-- Format 2 recognises retries by whole inputs, and adds experiments, builds and shared histories.

ALTER TABLE commits ADD COLUMN author TEXT;
-- What follows "Perfhist-Accept:" in its message and in those that it merged, one on each line.
ALTER TABLE commits ADD COLUMN acceptances TEXT;
-- Whether git has told all of the above. A shallow clone may lack what a merge brought in.
ALTER TABLE commits ADD COLUMN is_complete INTEGER NOT NULL DEFAULT 0;

-- Tables whose keys change are set aside and made anew. With this setting, the views and the
-- other tables go on referring to the names.
PRAGMA legacy_alter_table = ON;
ALTER TABLE tag RENAME TO old_tag;
ALTER TABLE machine RENAME TO old_machine;
ALTER TABLE benchmark RENAME TO old_benchmark;
ALTER TABLE batch RENAME TO old_batch;
ALTER TABLE run RENAME TO old_run;
ALTER TABLE decision RENAME TO old_decision;
PRAGMA legacy_alter_table = OFF;

CREATE TABLE tag (
    name        TEXT PRIMARY KEY,
    commit_name TEXT,            -- NULL once the tag is deleted
    recorded    INTEGER NOT NULL -- a moment; when a tag moves, the newest wins
) STRICT, WITHOUT ROWID;

-- `name` is as it was ingested, and `current` is where the renames lead. A name that one rename
-- freed and another reused has a row for each of its meanings.
CREATE TABLE machine (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    current TEXT NOT NULL,
    UNIQUE (name, current)
) STRICT;

CREATE TABLE benchmark (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL,
    current TEXT NOT NULL,
    UNIQUE (name, current)
) STRICT;

-- Two builds that were run in alternating rounds. Each side's runs are a batch.
CREATE TABLE experiment (
    uid          INTEGER PRIMARY KEY,
    outer_before TEXT,            -- the commits of the experiment that this one narrows down
    outer_after  TEXT,
    comparisons  INTEGER NOT NULL -- that share one significance level
) STRICT;

-- What one ingest stored for one commit and machine, or one side of an experiment.
CREATE TABLE batch (
    id          INTEGER PRIMARY KEY,
    commit_id   INTEGER NOT NULL REFERENCES commits,
    machine_id  INTEGER NOT NULL REFERENCES machine,
    uid         INTEGER NOT NULL,
    branch      TEXT NOT NULL,
    ingested    INTEGER NOT NULL, -- a moment
    files       TEXT,
    job         TEXT,
    cpu         TEXT,
    unsupported TEXT,             -- events that perf could not count; '' if it counted them all
    date        INTEGER,          -- the earliest that its runs state
    fingerprint INTEGER,          -- equal in copies that hold the same; NULL only within a write
    gains       INTEGER NOT NULL DEFAULT 0, -- how often this copy has gained from another
    experiment  INTEGER REFERENCES experiment,
    side        INTEGER           -- of the experiment: 0 for the older, 1 for the newer
) STRICT;

-- One execution of one benchmark.
CREATE TABLE run (
    id           INTEGER PRIMARY KEY,
    batch_id     INTEGER NOT NULL REFERENCES batch,
    benchmark_id INTEGER NOT NULL REFERENCES benchmark,
    uid          INTEGER NOT NULL,
    digest       INTEGER,          -- of its input up to here; NULL where the input is not known
    position     INTEGER NOT NULL, -- in its batch; unlike the row id, the same in every database
    date         INTEGER,          -- only where it was stated
    repeats      INTEGER NOT NULL  -- executions that its values sum up; 0 for an unknown number
) STRICT;

-- What one file held for one batch. Two other kinds of row stand in where files are not known:
-- * A batch from format 1 or from an export, with its last run's uid as `digest`, and `ingested` 0.
-- * A run that was dropped for one of theirs, with its `contents`. Unless a file also ended there,
--   `runs` and `ingested` are the greatest integer.
CREATE TABLE input (
    commit_id INTEGER NOT NULL REFERENCES commits,
    digest    INTEGER NOT NULL, -- that of its last run
    runs      INTEGER NOT NULL,
    ingested  INTEGER NOT NULL, -- the moment it was first seen
    contents  INTEGER,          -- the digest of the dropped run alone
    PRIMARY KEY (commit_id, digest)
) STRICT, WITHOUT ROWID;

-- The newest attempt to build a commit on a machine.
CREATE TABLE build (
    commit_name TEXT NOT NULL,
    machine     TEXT NOT NULL,    -- as it was called then
    recorded    INTEGER NOT NULL, -- a moment
    artifacts   TEXT,             -- their digest, where the settings name any
    command     TEXT,
    failure     TEXT,             -- NULL if it was built
    PRIMARY KEY (commit_name, machine)
) STRICT, WITHOUT ROWID;

-- Triage. Every rename is kept, as their order matters; of the rest, the newest on each target.
-- An 'exclude-retry' is the exclusion of a run that was dropped as a retry, and its target is that
-- run's digest. The 'exclude' that an equal run inherits from it is derived, and never merged.
CREATE TABLE decision (
    kind          TEXT NOT NULL,    -- 'accept', 'exclude[-retry]', 'rename-benchmark' or '-machine'
    target        TEXT NOT NULL,    -- a finding's, run's or batch's id, or the old name
    serial        INTEGER NOT NULL DEFAULT 0, -- a rename's or a retry's uid; 1 if inherited; else 0
    decided       INTEGER NOT NULL, -- a moment
    uid           INTEGER NOT NULL,
    outcome       TEXT,             -- the note, the reason or the new name; NULL undoes
    -- The finding that was accepted:
    machine       TEXT,
    benchmark     TEXT,
    family        TEXT,
    commit_name   TEXT,
    metric        TEXT,
    old_level     REAL,
    new_level     REAL,
    previous_name TEXT,
    PRIMARY KEY (kind, target, serial)
) STRICT, WITHOUT ROWID;

-- The last two tables concern this file alone, and are never merged.

-- Digests of the rows and packs that a git remote is known to hold.
CREATE TABLE shared (
    remote INTEGER NOT NULL, -- a digest of its address
    digest INTEGER NOT NULL,
    PRIMARY KEY (remote, digest)
) STRICT, WITHOUT ROWID;

-- Batches that `remove` took runs from, which `pull` must not bring back.
CREATE TABLE removed (
    batch_uid INTEGER PRIMARY KEY
) STRICT;

INSERT INTO tag (name, commit_name, recorded) SELECT name, commit_name, recorded FROM old_tag;
INSERT INTO machine (id, name, current) SELECT id, name, current FROM old_machine;
INSERT INTO benchmark (id, name, current) SELECT id, name, current FROM old_benchmark;
INSERT INTO batch (id, commit_id, machine_id, uid, branch, ingested, files, job, cpu)
SELECT id, commit_id, machine_id, uid, branch, ingested, files, job, cpu FROM old_batch;
INSERT INTO run (id, batch_id, benchmark_id, uid, position, date, repeats)
SELECT id, batch_id, benchmark_id, uid, position, date, repeats FROM old_run;
INSERT OR IGNORE INTO input (commit_id, digest, runs, ingested)
SELECT commit_id, uid, runs, 0
FROM (SELECT commit_id, uid, max(position), count(*) AS runs FROM old_run GROUP BY batch_id);
INSERT INTO decision (kind, target, serial, decided, uid, outcome, machine, benchmark, family,
                      commit_name, metric, old_level, new_level)
SELECT kind, target, iif(kind LIKE 'rename-%', uid, 0), decided, uid, outcome, machine, benchmark,
       family, commit_name, metric, old_level, new_level
FROM old_decision;

DROP TABLE old_tag;
DROP TABLE old_machine;
DROP TABLE old_benchmark;
DROP TABLE old_batch;
DROP TABLE old_run;
DROP TABLE old_decision;

CREATE INDEX tag_by_commit ON tag (commit_name);
CREATE INDEX machine_by_current ON machine (current);
CREATE INDEX benchmark_by_current ON benchmark (current);
CREATE INDEX batch_by_commit ON batch (commit_id, machine_id);
CREATE INDEX batch_with_cpu ON batch (machine_id, ingested) WHERE cpu IS NOT NULL;
CREATE INDEX batch_with_unsupported ON batch (machine_id, ingested) WHERE unsupported IS NOT NULL;
CREATE INDEX batch_of_experiment ON batch (experiment, side) WHERE experiment IS NOT NULL;
CREATE INDEX batch_changed ON batch (fingerprint) WHERE fingerprint IS NULL;
CREATE INDEX run_by_batch ON run (batch_id, benchmark_id);

-- The views `results` and `profiles` select from this one.
DROP VIEW IF EXISTS runs;
CREATE VIEW runs AS
SELECT run.id AS run_key,
       commits.name AS commit_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', coalesce(run.date, commits.date), 'unixepoch') AS date,
       commits.subject,
       batch.branch,
       machine.current AS machine,
       benchmark.current AS benchmark,
       printf('b%016x', batch.uid) AS batch,
       printf('r%016x', run.uid) AS run,
       (SELECT outcome FROM decision
        WHERE kind = 'exclude'
          AND target IN (printf('r%016x', run.uid), printf('b%016x', batch.uid))
        ORDER BY decided DESC, target LIMIT 1) AS excluded
FROM run
JOIN batch ON batch.id = run.batch_id
JOIN commits ON commits.id = batch.commit_id
JOIN benchmark ON benchmark.id = run.benchmark_id
JOIN machine ON machine.id = batch.machine_id
WHERE batch.experiment IS NULL;
