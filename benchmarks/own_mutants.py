#!/usr/bin/env python3
"""Score the tests of Mergelens's algorithm crates with `mutate` and its basic operators.

Each crate is judged by its own tests alone. Survivors are listed on stderr. Exits 1 if a score is
under 85%, or if a mutant was not judged.
"""

import argparse
import sys
import tempfile
from typing import Any

from common import ROOT, print_table, program, timed

CRATES = ["localize", "mutate", "reduce", "suite", "coverage-data"]
LEAST = 0.85
COUNTS = ["caught", "timeout", "missed", "uncovered", "unviable"]


def measure(crate: str, jobs: int | None) -> tuple[dict[str, Any], float]:
    """The summary of one crate's mutants, and the CPU seconds that it took."""
    flags = ["-p", f"mergelens-{crate}", "--operators", "basic", "--format", "json"]
    if jobs:
        flags += ["-j", str(jobs)]
    with tempfile.TemporaryDirectory() as out:
        done = timed([program("mutate"), *flags, "--out", out], cwd=ROOT)
    report = done.json()
    for mutant in report["mutants"]:
        if mutant["outcome"] in {"missed", "uncovered", "not_run"}:
            print(f"{mutant['outcome']}: {mutant['name']}", file=sys.stderr)
    return report["summary"], done.cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crate", action="append", choices=CRATES, help="only this; repeatable")
    parser.add_argument("-j", "--jobs", type=int, help="tests at once (default: all cores)")
    args = parser.parse_args()
    rows, short = [], []
    for crate in args.crate or CRATES:
        summary, cpu = measure(crate, args.jobs)
        score = summary["score"] or 0.0
        rows.append([f"`{crate}`", f"{score:.1%}", *map(summary.get, COUNTS), f"{cpu:.0f} s"])
        if score < LEAST or summary["not_run"]:
            short.append(crate)
    print_table(["Crate", "Score", *map(str.capitalize, COUNTS), "CPU time"], rows)
    if short:
        print(f"under {LEAST:.0%} or not fully judged: {', '.join(short)}", file=sys.stderr)
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
