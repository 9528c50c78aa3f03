#!/usr/bin/env python3
"""Check that data sets score as their reference-scores.tsv says, also after each kind of export."""

import argparse
import csv
import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import program, timed

FORMULAS = ["ochiai", "tarantula", "dstar2", "op2", "barinel", "jaccard", "kulczynski2"]


def differences(localize: Path, data: Path, reference: list[dict[str, str]]) -> Iterator[str]:
    for formula in FORMULAS:
        command = ["rank", "--data", str(data), "--formula", formula, "--format", "json"]
        ranking = timed([localize, *command]).json()["ranking"]
        scores = [float(entry["score"]) for entry in ranking]
        if scores != sorted(scores, reverse=True):
            yield f"{formula}: the ranking is not best first"
        # Names can repeat, so elements are matched by name and counts.
        found = sorted((e["name"], e["ef"], e["ep"], float(e["score"])) for e in ranking)
        wanted = sorted(
            (row["element"], int(row["ef"]), int(row["ep"]), float(row[formula]))
            for row in reference
        )
        if len(found) != len(wanted):
            yield f"{formula}: {len(found)} elements instead of {len(wanted)}"
            continue
        for ours, theirs in zip(found, wanted, strict=True):
            if ours[:3] != theirs[:3] or not math.isclose(ours[3], theirs[3], abs_tol=1e-9):
                yield f"{formula}: {ours} instead of {theirs}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder for each data set")
    references = sorted(parser.parse_args().folder.glob("*/reference-scores.tsv"))
    if not references:
        parser.error("no folder in it has a reference-scores.tsv")
    localize = program("localize")
    failed = False
    for path in references:
        with path.open(encoding="utf-8", newline="") as file:
            reference = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
        wrong = list(differences(localize, path.parent, reference))
        for kind in ["gzoltar", "tcm"]:
            with tempfile.TemporaryDirectory() as scratch:
                copy = Path(scratch) / kind
                done = timed([localize, "export", "--data", path.parent, "--to", kind, copy])
                found = [done.stderr] if done.status else differences(localize, copy, reference)
                wrong += [f"as {kind}: {text}" for text in found]
        verdict = f"{len(wrong)} differences" if wrong else "as the reference"
        print(f"{path.parent.name}: {len(reference)} elements, {verdict}", *wrong[:5], sep="\n  ")
        failed |= bool(wrong)
    sys.exit(failed)


if __name__ == "__main__":
    main()
