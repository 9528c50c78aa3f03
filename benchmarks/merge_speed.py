#!/usr/bin/env python3
"""Time `localize merge` against `git merge-file` on large files with scattered edits.

The real source is the Rust code of this workspace's dependencies, or of FOLDER, joined and cut to
length. Each side edits one place in 200 lines. Exits 1 if, on real source of up to 100,000 lines,
the merge takes more than 1.5 times git's CPU time.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, print_table, program

REAL = "real source"
UNRELATED = "16 distinct lines, sides unrelated"
SIZES = {
    REAL: [1_000, 10_000, 100_000, 1_000_000],
    "2 distinct lines": [100_000, 1_000_000],
    "16 distinct lines": [100_000, 1_000_000],
    "1 distinct line": [100_000, 1_000_000],
    UNRELATED: [100_000, 1_000_000],
}
LINES_PER_EDIT = 200
ALLOWED_RATIO = 1.5
FILES = ["ours", "base", "theirs"]


@dataclass(frozen=True)
class Run:
    cpu: float
    megabytes: float


def dependency_folders() -> list[Path]:
    command = ["cargo", "metadata", "--quiet", "--format-version=1"]
    packages = json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]
    return [Path(p["manifest_path"]).parent for p in packages if p["source"]]


def source_lines(folders: list[Path], count: int) -> list[bytes]:
    lines: list[bytes] = []
    for path in (path for folder in folders for path in sorted(folder.rglob("*.rs"))):
        text = path.read_bytes()
        if b"\0" not in text:
            lines += [line + b"\n" for line in text.splitlines()]
        if len(lines) >= count:
            return lines[:count]
    raise SystemExit(f"found only {len(lines):,} lines of Rust; {count:,} are needed")


def edited(base: list[bytes], rng: random.Random, fresh: bool) -> Iterator[bytes]:
    """Replaces up to three lines by up to three others, which are new to the file if `fresh`."""
    done = 0
    for start in sorted(rng.sample(range(len(base)), len(base) // LINES_PER_EDIT)):
        yield from base[done:start]
        for line in rng.choices(base, k=rng.randrange(4)):
            is_new = fresh and rng.random() < 0.7
            yield line[:-1] + b" // %d\n" % rng.getrandbits(32) if is_new else line
        done = max(done, start + rng.randrange(4))
    yield from base[done:]


def write_inputs(kind: str, count: int, folders: list[Path], to: Path) -> None:
    rng = random.Random(count)

    def text() -> list[bytes]:
        if kind == REAL:
            return source_lines(folders, count)
        return rng.choices([b"line %d\n" % n for n in range(int(kind.split()[0]))], k=count)

    base = text()
    (to / "base").write_bytes(b"".join(base))
    for side in ["ours", "theirs"]:
        fresh = kind in (REAL, "1 distinct line")
        (to / side).write_bytes(b"".join(text() if kind == UNRELATED else edited(base, rng, fresh)))


def run(command: list[str], folder: Path, worst_status: int) -> Run:
    child = subprocess.Popen(command + FILES, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if not 0 <= child.returncode <= worst_status:
        raise SystemExit(f"{command[0]} ended with status {child.returncode}")
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median(runs: tuple[Run, ...]) -> Run:
    return Run(statistics.median(r.cpu for r in runs), max(r.megabytes for r in runs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="where to take real source from")
    parser.add_argument("--strategy", default="aligned")
    parser.add_argument("--max-lines", type=int, default=1_000_000)
    options = parser.parse_args()
    folders = [options.folder] if options.folder else dependency_folders()
    merge = [str(program("localize")), "merge", "--strategy", options.strategy]
    too_slow: list[int] = []

    def row(kind: str, count: int, scratch: Path) -> list[str]:
        # A child's peak memory starts at its parent's, so the inputs are made elsewhere.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, kind, count, folders, scratch).result()
        pairs = [
            (run(merge, scratch, 1), run(["git", "merge-file", "-p"], scratch, 127))
            for _ in range(min(101, 1_000_000 // count))
        ]
        ours, git = map(median, zip(*pairs, strict=True))
        ratio = ours.cpu / git.cpu
        if kind == REAL and count <= 100_000 and ratio > ALLOWED_RATIO:
            too_slow.append(count)
        times = [f"{r.cpu * 1000:,.1f}" for r in (ours, git)]
        # Below 100,000 lines, the peak is that of this script.
        memory = [f"{r.megabytes:,.0f}" if count >= 100_000 else "" for r in (ours, git)]
        return [kind, f"{count:,}", *times, f"{ratio:.2f}", *memory]

    with tempfile.TemporaryDirectory() as scratch:
        cases = [(k, n) for k, counts in SIZES.items() for n in counts if n <= options.max_lines]
        headings = ["Input", "Lines", "CPU ms", "git's", "Ratio", "Peak MB", "git's"]
        print_table(headings, (row(kind, count, Path(scratch)) for kind, count in cases))
    if too_slow:
        print(f"over {ALLOWED_RATIO} times git's time at {too_slow} lines", file=sys.stderr)
    return 1 if too_slow else 0


if __name__ == "__main__":
    sys.exit(main())
