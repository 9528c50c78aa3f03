#!/usr/bin/env python3
"""Fit the weights of `localize/src/model.rs` on the development bugs. Needs numpy.

It reads the runs that `localization.py --work DIR` has stored, and runs no test. The weights make
the faulty lines' share of the suspicion as large as can be (a conditional logit model with a ridge
penalty). Figures are cross-validated: each crate's bugs are ranked with weights fitted without them.
"""

import argparse
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import localization
import numpy as np
from common import print_table, program
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Flags = NDArray[np.bool_]

PENALTY = 0.5
FAMILIES = {
    "Spectrum": ["spectrum", "function-spectrum"],
    "Branches": ["branch"],
    "Mutants": ["mutants", "no-mutant", "repair"],
    "Inverted conditions": ["switching"],
    "Stack and data flow": ["panic", "function-stack"],
    "Values": ["odd-value"],
    "Words": ["words"],
    "The line's text": ["code", "operations", "length"],
}
KINDS = [kind for family in FAMILIES.values() for kind in family]


@dataclass(frozen=True)
class Sample:
    """One bug: a row of evidence for each suspected line."""

    crate: str
    evidence: Numbers
    is_faulty: Flags
    function_of: NDArray[np.int64]
    is_faulty_function: Flags


@dataclass(frozen=True)
class Result:
    line: float
    function: float
    # The first line's share of the suspicion, and that of all faulty lines.
    lead: float
    faulty_share: float


def sample_of(bug: localization.Bug, localize: Path, work: Path) -> Sample:
    lines = localization.report_of(bug, localize, work / bug.name, "combined", "line")["ranking"]
    faulty_functions = localization.faulty_functions(bug, lines)
    lines = [line for line in lines if "evidence" in line]
    functions = sorted({(line["file"], line["function"]) for line in lines})
    rows = [[line["evidence"].get(kind, 0) for kind in KINDS] for line in lines]
    return Sample(
        crate=bug.name.rsplit("-", 2)[0],
        evidence=np.array(rows, dtype=float).reshape(-1, len(KINDS)),
        is_faulty=np.array([(line["file"], line["line"]) in bug.faulty for line in lines], bool),
        function_of=np.array([functions.index((it["file"], it["function"])) for it in lines], int),
        is_faulty_function=np.array([it in faulty_functions for it in functions], bool),
    )


def shares(sample: Sample, weights: Numbers) -> Numbers:
    odds = np.exp(sample.evidence @ weights)
    return np.asarray(odds / odds.sum())


def fit(samples: Sequence[Sample], start: Numbers, used: Flags, rounds: int) -> Numbers:
    """Newton's method, on the kinds of evidence that are `used`."""
    weights = start * used
    for _ in range(rounds):
        slope, curvature = -PENALTY * weights, PENALTY * np.eye(len(KINDS))
        for sample in (sample for sample in samples if sample.is_faulty.any()):
            rows, share = sample.evidence * used, shares(sample, weights)
            wanted = share * sample.is_faulty / share[sample.is_faulty].sum()
            mean = share @ rows
            slope += wanted @ rows - mean
            curvature += (rows.T * share) @ rows - np.outer(mean, mean)
        step = np.linalg.solve(curvature, slope)
        weights = weights + step / max(1.0, np.abs(step).max())
    return np.asarray(weights)


def position(scores: Numbers, is_faulty: Flags) -> float:
    if not is_faulty.any():
        return math.inf
    best = scores[is_faulty].max()
    tie = np.isclose(scores, best, rtol=0.01, atol=0)
    return float(((scores > best) & ~tie).sum() + (tie.sum() + 1) / ((tie & is_faulty).sum() + 1))


def result_of(sample: Sample, weights: Numbers) -> Result:
    share = shares(sample, weights)
    by_function = np.bincount(sample.function_of, share).astype(float)
    return Result(
        line=position(share, sample.is_faulty),
        function=position(by_function, sample.is_faulty_function),
        lead=share.max(initial=0),
        faulty_share=share[sample.is_faulty].sum(),
    )


def cross_validate(samples: Sequence[Sample], start: Numbers, used: Flags) -> list[Result]:
    whole, results = fit(samples, start, used, 6), []
    for crate in sorted({sample.crate for sample in samples}):
        weights = fit([it for it in samples if it.crate != crate], whole, used, 2)
        results += [result_of(it, weights) for it in samples if it.crate == crate]
    return results


def figures(results: Sequence[Result]) -> list[object]:
    tops = (sum(it.line <= top for it in results) for top in localization.TOPS)
    found = [it.faulty_share for it in results if it.faulty_share > 0]
    mean_share = math.exp(sum(map(math.log, found)) / len(found))
    return [
        " / ".join(map(str, tops)),
        sum(it.function <= 1 for it in results),
        f"{mean_share:.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the bug cases, such as benchmarks/bugs")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR", help="their runs")
    options = parser.parse_args()
    localize = program("localize")
    bugs = localization.real_bugs(options.folder, "development")
    samples = [sample_of(bug, localize, options.work) for bug in bugs]

    everything = np.ones(len(KINDS), bool)
    weights = fit(samples, np.zeros(len(KINDS)), everything, 12)
    for kind, weight in zip(KINDS, weights, strict=True):
        print(f'    ("{kind}", {weight:.1f}),')

    results = cross_validate(samples, weights, everything)
    rows = [["All", *figures(results)]]
    for family, kinds in FAMILIES.items():
        others = np.array([kind not in kinds for kind in KINDS])
        rows.append([f"Without: {family}", *figures(cross_validate(samples, weights, others))])
    print(f"\n{len(samples)} bugs, cross-validated by crate\n")
    print_table(["Evidence", "By line", "Function first", "Faulty lines' share"], rows)

    print()
    leads = {least: [it for it in results if it.lead >= least] for least in (0.3, 0.4, 0.5, 0.6)}
    print_table(
        ["First line's share, from", "Bugs", "Right"],
        ([least, len(some), sum(it.line <= 1 for it in some)] for least, some in leads.items()),
    )


if __name__ == "__main__":
    main()
