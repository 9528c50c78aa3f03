#!/usr/bin/env python3
"""Time `mutate --operators basic` against cargo-mutants, each from a cold start on its own copy.

With --one-in N the peer runs a seeded 1/N of its mutants. Its time for all is then estimated as its
baseline plus the sample's time for each mutant, and the table says so.
"""

import argparse
import json
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

from common import fetch_crate, print_table, program, timed

REGEX_SYNTAX = re.compile(r"[][\\.+*?()|{}^$]")
PEER_OUTCOMES = {
    "CaughtMutant": "caught",
    "Timeout": "caught",
    "MissedMutant": "missed",
    "Unviable": "unviable",
}
# The peer does not know when code is unreached or configured out.
OUR_OUTCOMES = {"timeout": "caught", "uncovered": "missed", "not_built": "missed"}


def peer(crate: Path, flags: list[str], names: list[str]) -> tuple[float, float, dict[str, str]]:
    """CPU and wall seconds, and each mutant's outcome. The peer builds in a copy of its own."""
    wanted = ["--re=^" + REGEX_SYNTAX.sub(r"\\\g<0>", name) + "$" for name in names]
    done = timed(["cargo", "mutants", "--no-shuffle", *flags, *wanted], crate)
    if done.status not in (0, 2, 3):
        sys.exit(f"cargo mutants exited {done.status}:\n{done.stdout}{done.stderr}")
    results = json.loads((crate / "mutants.out" / "outcomes.json").read_text())["outcomes"]
    outcomes = {
        result["scenario"]["Mutant"]["name"]: PEER_OUTCOMES[result["summary"]]
        for result in results
        if result["scenario"] != "Baseline"
    }
    return done.cpu, done.wall, outcomes


def compare(spec: str, flags: list[str], one_in: int, seed: int, scratch: Path) -> list[object]:
    name, _, version = spec.partition("@")
    theirs = fetch_crate(name, version, scratch / f"{spec}-peer")
    timed(["cargo", "fetch"], theirs)
    ours = Path(shutil.copytree(theirs, scratch / f"{spec}-ours"))

    run = timed([program("mutate"), "--operators=basic", "--format=json", *flags], ours)
    found = {mutant["name"]: mutant["outcome"] for mutant in run.json()["mutants"]}

    listed = timed(["cargo", "mutants", "--list", *flags], theirs).stdout.splitlines()
    if not listed:
        sys.exit("cargo mutants lists nothing; install it with `cargo install cargo-mutants`")
    sample = random.Random(seed).sample(listed, len(listed) // one_in) if one_in > 1 else []
    cpu, wall, outcomes = peer(theirs, flags, sample)
    if sample:
        # Its baseline is a cold cargo test, which must not be multiplied with the rest.
        cold = timed(["cargo", "test", *flags], theirs)
        scale = len(listed) / len(outcomes)
        cpu, wall = cold.cpu + (cpu - cold.cpu) * scale, cold.wall + (wall - cold.wall) * scale

    both = [name for name in outcomes if name in found]
    differing = [n for n in both if OUR_OUTCOMES.get(found[n], found[n]) != outcomes[n]]
    for name in differing:
        print(f"{name}: ours {found[name]}, the peer's {outcomes[name]}", file=sys.stderr)
    about = "about " if sample else ""
    return [
        spec,
        f"{sum(name in found for name in listed)} of {len(listed)}",
        f"{len(both) - len(differing)} of {len(both)}",
        f"{run.cpu:.1f} / {run.wall:.1f}",
        f"{about}{cpu:.0f} / {wall:.0f}",
        f"1/{cpu / run.cpu:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("crates", nargs="*", default=["strsim@0.11.1"], metavar="NAME@VERSION")
    add("--all-features", action="store_true")
    add("--one-in", type=int, default=1, metavar="N", help="give the peer a sample of 1/N")
    add("--seed", type=int, default=0)
    options = parser.parse_args()
    flags = ["--all-features"] if options.all_features else []
    program("mutate")
    with tempfile.TemporaryDirectory() as scratch:
        rows = [
            compare(spec, flags, options.one_in, options.seed, Path(scratch))
            for spec in options.crates
        ]
    times = ["mutate CPU / wall (s)", "cargo-mutants CPU / wall (s)"]
    print_table(["Crate", "Peer's names listed", "Same outcome", *times, "CPU ratio"], rows)


if __name__ == "__main__":
    main()
