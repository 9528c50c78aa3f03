#!/usr/bin/env python3
"""Check that no mutant of the subject's diff and merge goes unnoticed.

Each basic mutant that survives the normal suite must be killed by a unit test, or be listed with
its reason in subject_equivalents.toml. Exits 1 if one is neither, or if a listed one is no survivor.
"""

import argparse
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from common import ROOT, print_table, program, timed

EQUIVALENTS = Path(__file__).with_name("subject_equivalents.toml")
SCOPE = ["-p", "mergelens-subject", "-f", "subject/src/diff/**", "-f", "subject/src/merge/**"]
KILLED = {"caught", "timeout"}


def mutants(tests: list[str]) -> dict[str, Any]:
    """Each viable mutant's result against `tests`, by id."""
    with tempfile.TemporaryDirectory() as out:
        flags = [*SCOPE, "--operators", "basic", *tests, "--format", "json", "--out", out]
        report = timed([program("mutate"), *flags], cwd=ROOT).json()
    return {m["id"]: m for m in report["mutants"] if m["outcome"] != "unviable"}


def killed(results: dict[str, Any]) -> set[str]:
    return {key for key, mutant in results.items() if mutant["outcome"] in KILLED}


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    entries = tomllib.loads(EQUIVALENTS.read_text())["equivalent"]
    listed = {entry["id"]: entry["mutant"] for entry in entries if entry["reason"]}
    by_suite, by_units = mutants(["--suite", "normal"]), mutants(["--lib"])
    if not by_suite or by_suite.keys() != by_units.keys():
        raise SystemExit("the two runs do not have the same viable mutants")

    suite_survivors = by_suite.keys() - killed(by_suite)
    survivors = suite_survivors - killed(by_units)
    unexplained, stale = survivors - listed.keys(), listed.keys() - survivors
    counts = {
        "Viable mutants": by_suite,
        "Killed by the normal suite": killed(by_suite),
        "Of the rest, by unit tests": suite_survivors - survivors,
        "Listed as equivalent": survivors - unexplained,
        "Unexplained": unexplained,
    }
    print_table(list(counts), [[len(group) for group in counts.values()]])
    for key in sorted(unexplained, key=lambda key: (by_suite[key]["file"], by_suite[key]["line"])):
        print(f"survives: {key} {by_suite[key]['name']}", file=sys.stderr)
    for key in sorted(stale):
        print(f"listed, but no survivor: {key} {listed[key]}", file=sys.stderr)
    return 1 if unexplained or stale else 0


if __name__ == "__main__":
    sys.exit(main())
