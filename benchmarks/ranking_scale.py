#!/usr/bin/env python3
"""Time the Ochiai ranking of large generated runs, against flitsr (`pip install flitsr`).

Each test runs a random tenth of the functions, and a random number of each one's blocks, so no two
rows are equal. Both tools read the same TCM file and write their whole ranking; `localize` also
reads it as a stored run. Exits 1 if a target is missed or the two tools' scores differ.
"""

import argparse
import json
import math
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from common import print_table, program

# Tests by lines. The last two differ in their tests alone.
SIZES = [(100, 1_000), (1_000, 10_000), (3_000, 30_000), (1_000, 100_000), (10_000, 100_000)]
BLOCK, FUNCTION, FILE = 5, 20, 1_000
LEAST_SPEEDUP, MOST_MEGABYTES, MOST_GROWTH = 20, 1_000, 11


@dataclass(frozen=True)
class Cost:
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.2f} s, {self.megabytes:.0f} MB"


def generate(path: Path, tests: int, lines: int) -> None:
    chance = random.Random(1)
    starts = range(0, lines, FUNCTION)
    lengths = range(BLOCK, FUNCTION + 1, BLOCK)
    cells = {
        start: [" ".join(f"{start + line} 1" for line in range(length)) for length in lengths]
        for start in starts
    }
    # One test in a hundred fails, and each of those runs the function with the fault.
    faulty = starts[len(starts) // 2]
    with path.open("w") as file:
        file.write("#tests\n")
        file.writelines(f"t{n} {'PASSED' if n % 100 else 'FAILED'}\n" for n in range(tests))
        file.write("\n#uuts\n")
        for n in range(lines):
            file.write(f"rust-src$src/m{n // FILE}.rs#f{n // FUNCTION}():{n % FILE + 1}\n")
        file.write("\n#matrix\n")
        for n in range(tests):
            ran = {at: chance.choice(cells[at]) for at in chance.sample(starts, len(starts) // 10)}
            if n % 100 == 0:
                ran[faulty] = cells[faulty][-1]
            file.write(" ".join(ran[at] for at in sorted(ran)) + "\n")


def cost(command: Sequence[str | Path], output: Path, seconds: int) -> Cost | None:
    """None if the command is stopped at its limit of CPU time."""
    with output.open("w") as file:
        child = subprocess.Popen(command, stdout=file)
    resource.prlimit(child.pid, resource.RLIMIT_CORE, (0, 0))
    resource.prlimit(child.pid, resource.RLIMIT_CPU, (seconds, seconds + 10))
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode == -signal.SIGXCPU:
        return None
    if child.returncode:
        sys.exit(f"{command[0]} exited {child.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def rank(localize: Path, data: Path, output: Path) -> Cost:
    """The best of three."""
    flags = ["--data", str(data), "--formula", "ochiai", "--format", "json", "-q"]
    costs = [cost([localize, "rank", *flags], output, 600) for _ in range(3)]
    return min(filter(None, costs), key=lambda spent: spent.cpu)


def same_scores(ours: Path, theirs: Path) -> bool:
    def positive(scores: list[float]) -> list[float]:
        return sorted(score for score in scores if score > 0)

    a = positive([entry["score"] for entry in json.loads(ours.read_text())["ranking"]])
    b = positive([float(row.rsplit(";", 1)[1]) for row in theirs.read_text().splitlines()[1:]])
    return len(a) == len(b) and all(map(math.isclose, a, b))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flitsr", default="flitsr", metavar="PROGRAM")
    parser.add_argument("--limit", type=int, default=600, metavar="SECS", help="flitsr's CPU time")
    options = parser.parse_args()
    localize = program("localize")

    rows, stored, finished = [], [], []
    peer_goes_on = True
    with tempfile.TemporaryDirectory() as scratch:
        tcm, run = Path(scratch) / "data.tcm", Path(scratch) / "run"
        for tests, lines in SIZES:
            print(f"{tests:,} tests by {lines:,} lines", file=sys.stderr)
            ours, theirs = (Path(scratch) / f"{tests}x{lines}.{end}" for end in ["json", "csv"])
            generate(tcm, tests, lines)
            subprocess.run(
                [localize, "export", "-q", "--data", tcm, "--to", "run", run], check=True
            )
            from_tcm = rank(localize, tcm, ours)
            stored.append(rank(localize, run, ours))
            verdict = "not tried"
            if peer_goes_on:
                peer = cost([options.flitsr, "--sbfl", "--csv", tcm], theirs, options.limit)
                peer_goes_on, verdict = bool(peer), str(peer or f"over {options.limit} s")
                if peer:
                    finished.append((peer.cpu / stored[-1].cpu, peer.cpu / from_tcm.cpu, ours))
            rows.append([f"{tests:,} × {lines:,}", stored[-1], from_tcm, verdict])
        # Only now, since a child's peak memory starts from this process's.
        agree = all(same_scores(ours, ours.with_suffix(".csv")) for *_, ours in finished)

    print_table(["Tests × lines", "Stored run", "TCM file", "flitsr"], rows)
    if not finished:
        sys.exit("flitsr finished no size; raise --limit")
    speedup, from_file, _ = finished[-1]
    growth = stored[-1].cpu / stored[-2].cpu
    print(f"\nOn the largest that flitsr finished: {speedup:.0f}x, or {from_file:.0f}x from TCM")
    print(f"Ten times the tests: {growth:.1f}x the time")
    print(f"The scores {'agree' if agree else 'differ'}")
    small = stored[-1].megabytes < MOST_MEGABYTES
    sys.exit(not (agree and small and speedup >= LEAST_SPEEDUP and growth <= MOST_GROWTH))


if __name__ == "__main__":
    main()
