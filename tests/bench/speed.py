"""Measures perfhist beside its baselines, and exits 1 if a figure misses its bar.

usage: speed.py PROGRAM PART...

Bars are judged on CPU time, children included, as other work on the machine disturbs it least;
elapsed time is shown beside it. Each figure is the least of its repeats.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from workloads import STEP_EVERY, History, label, make_repository, write_asv_results

LINEAR = 13  # times as long, for ten times the data
CONSTANT = 2
MOST_MEGABYTES = 300
MOST_GIT_PROCESSES = 12
QUICK_REPEATS = 9
PUSH = ("perfhist", "push", "--machine", "default")


@dataclass(frozen=True)
class Cost:
    cpu: float
    elapsed: float
    megabytes: float


@dataclass(frozen=True)
class Row:
    work: str
    figure: float
    bar: float
    detail: str = ""


def least(costs: Sequence[Cost]) -> Cost:
    return Cost(min(cost.cpu for cost in costs), min(cost.elapsed for cost in costs),
                max(cost.megabytes for cost in costs))


def in_turn(ours: Callable[[], Cost], theirs: Callable[[], Cost]) -> tuple[Cost, Cost]:
    """The two alternate, so that a slow spell of the machine meets both."""
    costs, baselines = zip(*((ours(), theirs()) for _ in range(QUICK_REPEATS)))
    return least(costs), least(baselines)


def ratio(work: str, cost: Cost, baseline: Cost, bar: float, by_clock: bool = False) -> Row:
    return Row(work, cost.elapsed / baseline.elapsed if by_clock else cost.cpu / baseline.cpu, bar,
               f"{cost.cpu:.3g} s / {baseline.cpu:.3g} s; "
               f"elapsed {cost.elapsed:.3g} s / {baseline.elapsed:.3g} s")


class Folder:
    """Where commands run, each on the folder's own perfhist.db."""

    def __init__(self, parent: Path) -> None:
        self.path = Path(tempfile.mkdtemp(dir=parent))
        self.database = self.path / "perfhist.db"

    def run_once(self, command: tuple[str | Path, ...]) -> Cost:
        with tempfile.TemporaryFile("w+") as complaints:
            started = time.perf_counter()
            child = subprocess.Popen(command, cwd=self.path, stdout=subprocess.DEVNULL,
                                     stderr=complaints)
            _, child.returncode, usage = os.wait4(child.pid, 0)
            elapsed = time.perf_counter() - started
            if child.returncode != 0:
                complaints.seek(0)
                sys.exit(f"{command[0]} {command[1]} failed:\n{complaints.read()}")
        return Cost(usage.ru_utime + usage.ru_stime, elapsed, usage.ru_maxrss * 1024 / 1e6)

    def run(self, *command: str | Path, repeats: int = 3,
            prepare: Callable[[int], object] = lambda repeat: None) -> Cost:
        costs = []
        for repeat in range(repeats):
            prepare(repeat)
            costs.append(self.run_once(command))
        return least(costs)

    def create(self, *command: str | Path, repeats: int = 3) -> Cost:
        return self.run(*command, repeats=repeats,
                        prepare=lambda _: self.database.unlink(missing_ok=True))

    def output(self, *command: str | Path) -> str:
        return subprocess.check_output(command, cwd=self.path, text=True)

    def table(self, history: History, name: str = "history.csv") -> Path:
        return history.write(self.path / name)

    def ingest_nights(self, first: int, name: Callable[[int], str] = label) -> Cost:
        return self.run("perfhist", "ingest", "night.csv", repeats=QUICK_REPEATS,
                        prepare=lambda n: self.table(History([first + n], name=name), "night.csv"))

    def count_git_processes(self, *command: str) -> int:
        trace = self.path / "trace"
        trace.write_text("")
        self.run_once(("env", f"GIT_TRACE={trace}", *command))
        return trace.read_text().count("trace: built-in: git ")


def growth_rows(what: str, small: dict[str, Cost], large: dict[str, Cost]) -> Iterator[Row]:
    for work, cost in large.items():
        bar = CONSTANT if work in ("compare", "one night") else LINEAR
        yield ratio(f"ten times the {what}: {work}", cost, small[work], bar)


def wide_compare(folder: Folder) -> Row:
    history = History(range(60), benchmarks=3400, metrics=1)
    folder.create("perfhist", "ingest", folder.table(history), repeats=1)
    query = "SELECT benchmark, avg(value) FROM results GROUP BY 1"
    compared, grouped = in_turn(lambda: folder.run("perfhist", "compare", label(58), label(59)),
                                lambda: folder.run("sqlite3", folder.database, query))
    return ratio("compare on 3,400 benchmarks / one pass of sqlite3", compared, grouped, 2)


def store(scratch: Path) -> Iterator[Row]:
    def measure(folder: Folder, history: History) -> dict[str, Cost]:
        end = len(history.commits)
        return {
            "ingest": folder.create("perfhist", "ingest", folder.table(history)),
            "report": folder.run("perfhist", "report"),
            "compare": folder.run("perfhist", "compare", label(end - 50), label(end - 1),
                                  repeats=QUICK_REPEATS),
            "one night": folder.ingest_nights(end),
        }

    ours, theirs, history = Folder(scratch), Folder(scratch), History(range(2000))
    small, large = measure(Folder(scratch), History(range(200))), measure(ours, history)
    imported = theirs.create("sqlite3", theirs.database,
                             f".import --csv '{ours.path}/history.csv' results")
    grouped = theirs.run("sqlite3", theirs.database,
                         "SELECT avg(value) FROM results GROUP BY benchmark, metric")
    yield ratio("ingest of 2 million values / sqlite3 .import", large["ingest"], imported, 1.2)
    yield ratio("report on them / sqlite3 GROUP BY", large["report"], grouped, 1.0)
    values = history.values + History(range(QUICK_REPEATS)).values
    yield Row("bytes a value", ours.database.stat().st_size / values, 26)
    yield from growth_rows("history", small, large)
    shutil.copy(ours.database, ours.path / "copy.db")
    yield ratio("merge that adds nothing / the ingest", ours.run("perfhist", "merge", "copy.db"),
                large["ingest"], 0.25)
    yield wide_compare(Folder(scratch))


def asv(scratch: Path) -> Iterator[Row]:
    if not shutil.which("asv"):
        print("not measured: the rows beside asv, which is not on the PATH (conda-forge has it)")
        return
    folder = Folder(scratch)
    ids = make_repository(folder.path, 1000)
    history = History(range(len(ids)), metrics=1, name=ids.__getitem__)
    write_asv_results(folder.path, history, ids)
    folder.create("perfhist", "ingest", folder.table(history), repeats=1)
    # asv publishes through workers that it does not wait for, so its CPU time leaves them out. The
    # clock counts them, with both programs held to one core.
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield ratio("HTML report, 1,000 commits of 100 benchmarks / asv publish",
                folder.run("perfhist", "report", "--format", "html"),
                folder.run("asv", "publish", repeats=1), 0.04, by_clock=True)
    pair = ids[len(ids) // 2], ids[-1]
    yield ratio("compare / asv compare",
                folder.run("perfhist", "compare", *pair, repeats=QUICK_REPEATS),
                folder.run("asv", "compare", "--machine", "bench", *pair), 0.2, by_clock=True)
    os.sched_setaffinity(0, cores)


def whole_database(scratch: Path, history: History, repeats: int) -> dict[str, Cost]:
    """The commands that touch every value."""
    folder, other = Folder(scratch), Folder(scratch)
    costs = {
        "ingest": folder.create("perfhist", "ingest", folder.table(history), repeats=repeats),
        "report": folder.run("perfhist", "report", repeats=repeats),
        "export": folder.run("perfhist", "export", repeats=repeats),
        "merge": other.create("perfhist", "merge", folder.database, repeats=repeats),
    }
    shutil.rmtree(folder.path)
    shutil.rmtree(other.path)
    return costs


def memory(scratch: Path) -> Iterator[Row]:
    for history in (History(range(10_000), metrics=10), History(range(10_000), 1000, metrics=1)):
        for work, cost in whole_database(scratch, history, repeats=1).items():
            yield Row(f"MB for 10 million values, {history.metrics} a run: {work}",
                      cost.megabytes, MOST_MEGABYTES, f"{cost.cpu:.3g} s")


def many_files(scratch: Path, count: int) -> dict[str, Cost]:
    folder = Folder(scratch)
    names = [f"case{n}.txt" for n in range(count)]
    for n, name in enumerate(names):
        (folder.path / name).write_text(f"run case{n} cycles={n + 1} instructions={n + 2}\n")
    return {"ingest": folder.create("perfhist", "ingest", "--commit", label(0), *names)}


def many_ids(scratch: Path, count: int) -> dict[str, Cost]:
    """One benchmark in ten has stepped up, and each of those is accepted by its id."""
    folder = Folder(scratch)
    history = History(range(STEP_EVERY - 20, STEP_EVERY + 10), 10 * count, metrics=1, stagger=0)
    folder.create("perfhist", "ingest", folder.table(history), repeats=1)
    report = json.loads(folder.output("perfhist", "report", "--format", "json"))
    findings = [finding["id"] for finding in report["findings"] if finding["change_pct"] > 5]
    runs = folder.output("sqlite3", folder.database, f"SELECT run FROM runs LIMIT {count}").split()
    return {
        "accept": folder.run("perfhist", "accept", *findings),
        "exclude": folder.run("perfhist", "exclude", "--reason", "noise", *runs),
    }


def growth(scratch: Path) -> Iterator[Row]:
    shapes: dict[str, Callable[[int], History]] = {
        "benchmarks": lambda n: History(range(30), benchmarks=n, metrics=1),
        "runs in a batch": lambda n: History(range(3), benchmarks=2, metrics=2, repeats=2 * n),
        "machines": lambda n: History(range(50), benchmarks=10, metrics=1, machines=n // 100),
        "metrics": lambda n: History(range(30), benchmarks=2, metrics=n // 10),
        "branches": lambda n: History(range(2 * n), benchmarks=2, metrics=1,
                                      branch=lambda c: "main" if c % 2 else f"topic-{c}"),
    }
    for what, shape in shapes.items():
        small, large = (whole_database(scratch, shape(n), repeats=3) for n in (1000, 10_000))
        yield from growth_rows(what, small, large)
    yield from growth_rows("files", many_files(scratch, 1000), many_files(scratch, 10_000))
    yield from growth_rows("ids, and benchmarks", many_ids(scratch, 30), many_ids(scratch, 300))


def in_repository(folder: Folder, commits: int) -> dict[str, Cost]:
    """One commit in 40 is measured, which fills compare's window of 250, and then the last few."""
    ids = make_repository(folder.path, commits)
    end = commits - QUICK_REPEATS
    history = History(range(0, end, 40), metrics=1, name=ids.__getitem__)
    return {
        "ingest": folder.create("perfhist", "ingest", folder.table(history), repeats=2),
        "one night": folder.ingest_nights(end, ids.__getitem__),
        "report": folder.run("perfhist", "report"),
        "compare": folder.run("perfhist", "compare", "HEAD~", "HEAD", repeats=QUICK_REPEATS),
        "sync": folder.run("perfhist", "sync"),
    }


def git(scratch: Path) -> Iterator[Row]:
    folder = Folder(scratch)
    yield from growth_rows("commits in git", in_repository(Folder(scratch), 10_000),
                           in_repository(folder, 100_000))
    for command in ("ingest history.csv --db new.db", "report", "compare HEAD~ HEAD", "sync"):
        yield Row(f"git processes at 100,000 commits: {command.split()[0]}",
                  folder.count_git_processes("perfhist", *command.split()), MOST_GIT_PROCESSES)


def sharing(scratch: Path) -> Iterator[Row]:
    """A job pushes each night to a bare repository, and a laptop pulls."""
    job, laptop, remote, nights = Folder(scratch), Folder(scratch), scratch / "remote.git", 0
    job.output("git", "init", "--quiet", "--bare", remote)

    def clone(folder: Folder) -> None:
        shutil.rmtree(folder.path / ".git", ignore_errors=True)
        folder.database.unlink(missing_ok=True)
        folder.output("git", "init", "--quiet")
        folder.output("git", "remote", "add", "origin", remote)

    def measure_night() -> None:
        nonlocal nights
        job.run_once(("perfhist", "ingest", job.table(History([nights]))))
        nights += 1

    def push_night() -> None:
        measure_night()
        job.run_once(PUSH)

    def costs_after(count: int) -> dict[str, Cost]:
        while nights < count:
            push_night()
        # As a forge does, now and then.
        job.output("git", "-C", remote, "gc", "--quiet")
        push = job.run(*PUSH, repeats=QUICK_REPEATS, prepare=lambda _: measure_night())
        laptop.run_once(("perfhist", "pull"))
        pull = laptop.run("perfhist", "pull", repeats=QUICK_REPEATS, prepare=lambda _: push_night())
        return {"push": push, "pull": pull}

    clone(job)
    clone(laptop)
    early, late = costs_after(100), costs_after(1000)
    for work, cost in late.items():
        yield ratio(f"a night's {work}, after 1,000 nights / after 100", cost, early[work], CONSTANT)
    other = Folder(scratch)
    table = other.table(History(range(nights)))
    pull, ingest = in_turn(
        lambda: laptop.run("perfhist", "pull", repeats=1, prepare=lambda _: clone(laptop)),
        lambda: other.create("perfhist", "ingest", table, repeats=1))
    yield ratio("a first pull / the ingest of the same values", pull, ingest, 2)
    stored = sum(path.stat().st_size for path in (remote / "objects").rglob("*") if path.is_file())
    yield Row("bytes a value on the remote", stored / History(range(nights)).values, 26)


def run(scratch: Path) -> Iterator[Row]:
    """The command does nothing, so all of the cost is that of starting, measuring and storing."""
    if not shutil.which("hyperfine"):
        print("not measured: the rows beside hyperfine, which is not on the PATH")
        return
    folder, rounds = Folder(scratch), 2000

    def each(cost: Cost) -> Cost:
        return Cost(cost.cpu / rounds, cost.elapsed / rounds, cost.megabytes)

    ours = folder.create("perfhist", "run", "--commit", label(0), "-b", "nothing", "--measure",
                         "clock", "--rounds", str(rounds), "--", "/bin/true")
    theirs = folder.run("hyperfine", "--shell=none", "--style=none", "--warmup=1",
                        f"--runs={rounds}", "--export-json=times.json", "/bin/true")
    yield ratio("one run of true, by the clock / hyperfine --shell=none", each(ours), each(theirs),
                1.5)


PARTS = {part.__name__: part for part in (store, asv, memory, growth, git, sharing, run)}


def main(arguments: list[str]) -> int:
    if len(arguments) < 2 or not set(arguments[1:]) <= PARTS.keys():
        sys.exit(f"usage: speed.py PROGRAM [{'|'.join(PARTS)}]...")
    os.environ["PATH"] = f"{Path(arguments[0]).resolve().parent}:{os.environ['PATH']}"
    os.environ.pop("PERFHIST_DB", None)
    missed = 0
    print(f"{'work':58} {'figure':>7} {'bar':>5}")
    for part in arguments[1:]:
        with tempfile.TemporaryDirectory(prefix="perfhist-bench-") as scratch:
            os.environ["GIT_CEILING_DIRECTORIES"] = scratch
            for row in PARTS[part](Path(scratch)):
                holds = row.figure <= row.bar
                missed += not holds
                print(f"{row.work:58} {row.figure:7.3g} {row.bar:5} {'ok' if holds else 'MISSED':6}"
                      f" {row.detail}".rstrip(), flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
