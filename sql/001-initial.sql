-- Format 1. The views are the stable interface for users' own SQL; the tables may change.
-- Dates are seconds since 1970 in UTC; "moments", which also break ties, are microseconds.
-- A uid is the same in every database, so that databases can be merged.

-- A git commit, measured or not, or a plain label.
CREATE TABLE commits (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE, -- git's full id, or the label
    in_git  INTEGER NOT NULL,     -- whether git gave its parent, date and subject
    parent  TEXT,                 -- the first parent's name, whether or not it is stored
    date    INTEGER NOT NULL,
    arrival INTEGER NOT NULL,     -- the moment it was first stored
    subject TEXT
) STRICT;
CREATE INDEX commits_by_date ON commits (date, arrival);

CREATE TABLE tag (
    name        TEXT PRIMARY KEY,
    commit_name TEXT NOT NULL,
    recorded    INTEGER NOT NULL -- a moment; when a tag moves, the newest wins
) STRICT, WITHOUT ROWID;
CREATE INDEX tag_by_commit ON tag (commit_name);

CREATE TABLE branch (
    name TEXT PRIMARY KEY,
    tip  INTEGER NOT NULL REFERENCES commits
) STRICT, WITHOUT ROWID;

-- The branches that a commit was measured on, which order commits whose parent is unknown.
CREATE TABLE commit_branch (
    commit_id INTEGER NOT NULL REFERENCES commits,
    branch    TEXT NOT NULL,
    PRIMARY KEY (commit_id, branch)
) STRICT, WITHOUT ROWID;
CREATE INDEX commit_branch_by_branch ON commit_branch (branch);

-- `name` is as it was ingested and never changes; `current` is where the renames lead.
CREATE TABLE machine (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE,
    current TEXT NOT NULL
) STRICT;

CREATE TABLE benchmark (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE,
    current TEXT NOT NULL
) STRICT;
CREATE INDEX benchmark_by_current ON benchmark (current);

CREATE TABLE metric (
    id        INTEGER PRIMARY KEY,
    name      TEXT NOT NULL,
    unit      TEXT NOT NULL,
    setup     TEXT NOT NULL, -- what else must be equal to compare it, such as a simulated cache
    direction TEXT NOT NULL, -- as the input stated it: 'lower', 'higher', 'evidence' or ''
    UNIQUE (name, unit, setup, direction)
) STRICT;

-- What one ingest stored for one commit and machine.
CREATE TABLE batch (
    id         INTEGER PRIMARY KEY,
    commit_id  INTEGER NOT NULL REFERENCES commits,
    machine_id INTEGER NOT NULL REFERENCES machine,
    uid        INTEGER NOT NULL,
    branch     TEXT NOT NULL,
    ingested   INTEGER NOT NULL, -- a moment
    files      TEXT,
    job        TEXT,
    cpu        TEXT,
    UNIQUE (commit_id, machine_id, uid)
) STRICT;
CREATE INDEX batch_with_cpu ON batch (machine_id, ingested) WHERE cpu IS NOT NULL;

-- One execution of one benchmark. Its uid comes from its contents, so a retry adds nothing.
CREATE TABLE run (
    id           INTEGER PRIMARY KEY,
    commit_id    INTEGER NOT NULL REFERENCES commits,
    benchmark_id INTEGER NOT NULL REFERENCES benchmark,
    uid          INTEGER NOT NULL,
    batch_id     INTEGER NOT NULL REFERENCES batch,
    position     INTEGER NOT NULL, -- in its batch; unlike the row id, the same in every database
    date         INTEGER,          -- only where it was stated
    repeats      INTEGER NOT NULL, -- executions that its values sum up; 0 for an unknown number
    UNIQUE (commit_id, benchmark_id, uid)
) STRICT;

-- Keyed in order of arrival, so that a night's results are appended and no old page is rewritten.
CREATE TABLE measurement (
    run_id    INTEGER NOT NULL REFERENCES run,
    metric_id INTEGER NOT NULL REFERENCES metric,
    value     ANY NOT NULL, -- REAL would round a count past 2^53
    running   REAL,         -- share of the time that a multiplexed counter ran
    deviation REAL,         -- of one repeat
    PRIMARY KEY (run_id, metric_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE place (
    id       INTEGER PRIMARY KEY,
    function TEXT NOT NULL, -- '' for the rest of the program
    file     TEXT NOT NULL,
    UNIQUE (function, file)
) STRICT;

-- A run's profile: self costs, which add up to each metric's total.
CREATE TABLE cost (
    run_id    INTEGER NOT NULL REFERENCES run,
    metric_id INTEGER NOT NULL REFERENCES metric,
    place_id  INTEGER NOT NULL REFERENCES place,
    line      INTEGER NOT NULL, -- 0 for the rest of the function
    count     INTEGER NOT NULL,
    samples   INTEGER NOT NULL, -- that an estimate rests on; 0 for an exact count
    PRIMARY KEY (run_id, metric_id, place_id, line)
) STRICT, WITHOUT ROWID;

-- Triage. Only the newest decision on each target is kept, so merges agree in any order.
CREATE TABLE decision (
    kind        TEXT NOT NULL,    -- 'accept', 'exclude', 'rename-benchmark' or 'rename-machine'
    target      TEXT NOT NULL,    -- a finding's, run's or batch's id, or the old name
    decided     INTEGER NOT NULL, -- a moment
    uid         INTEGER NOT NULL,
    outcome     TEXT,             -- the note, the reason or the new name; NULL once undone
    -- The finding that was accepted:
    machine     TEXT,
    benchmark   TEXT,
    family      TEXT,
    commit_name TEXT,
    metric      TEXT,
    old_level   REAL,
    new_level   REAL,
    PRIMARY KEY (kind, target)
) STRICT, WITHOUT ROWID;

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
        ORDER BY decided DESC LIMIT 1) AS excluded
FROM run
JOIN commits ON commits.id = run.commit_id
JOIN benchmark ON benchmark.id = run.benchmark_id
JOIN batch ON batch.id = run.batch_id
JOIN machine ON machine.id = batch.machine_id;

CREATE VIEW results AS
SELECT commit_id, date, subject, branch, machine, benchmark, batch, run, excluded,
       metric.name AS metric, value, unit, setup, coalesce(running, 1.0) AS running, deviation
FROM runs
JOIN measurement ON measurement.run_id = run_key
JOIN metric ON metric.id = measurement.metric_id;

CREATE VIEW profiles AS
SELECT commit_id, date, subject, branch, machine, benchmark, batch, run, excluded,
       metric.name AS metric, function, file, line, count, samples
FROM runs
JOIN cost ON cost.run_id = run_key
JOIN metric ON metric.id = cost.metric_id
JOIN place ON place.id = cost.place_id;
