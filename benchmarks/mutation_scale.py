#!/usr/bin/env python3
"""Show how the time and memory of `mutate` grow with the size of a crate.

The crates are generated: modules of seeded functions with a loop, branches and arithmetic, each with
one test. Every run starts cold. Memory is the peak of the `mutate` process, without the compiler's.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

from common import print_table, program

FUNCTIONS_IN_A_MODULE = 25


def function(number: int, dice: random.Random) -> str:
    """A function with a test of it, whose expected value is worked out here."""
    limit, factor, modulus, start = (dice.randrange(3, 12) for _ in range(4))
    total = start
    for turn in range(limit):
        total += turn * factor if turn % modulus < 2 and total > 4 else 2
    return f"""
pub fn f{number}(start: u64, limit: u64) -> u64 {{
    let (mut total, mut turn) = (start, 0);
    while turn < limit {{
        if turn % {modulus} < 2 && total > 4 {{
            total += turn * {factor};
        }} else {{
            total += 2;
        }}
        turn += 1;
    }}
    total
}}

#[test]
fn test_f{number}() {{
    assert_eq!(f{number}({start}, {limit}), {total});
}}
"""


def generate(folder: Path, modules: int, seed: int) -> int:
    """Writes the crate, and gives its count of lines."""
    dice, source = random.Random(seed), folder / "src"
    source.mkdir()
    (folder / "Cargo.toml").write_text('[package]\nname = "large"\nedition = "2021"\n[workspace]\n')
    (source / "lib.rs").write_text("".join(f"pub mod m{n};\n" for n in range(modules)))
    for module in range(modules):
        text = "".join(function(number, dice) for number in range(FUNCTIONS_IN_A_MODULE))
        (source / f"m{module}.rs").write_text(text)
    return sum(file.read_text().count("\n") for file in source.iterdir())


def measure(modules: int, seed: int) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as report:
        lines = generate(Path(scratch), modules, seed)
        command = [str(program("mutate")), "--quiet", "--format=json"]
        started, peak = time.monotonic(), 0
        with subprocess.Popen(command, cwd=scratch, stdout=report) as running:
            # The system's own figure for a child would be the largest of its descendants'.
            status = Path(f"/proc/{running.pid}/status")
            while found := re.search(r"VmHWM:\s*(\d+)", status.read_text()):
                peak = int(found[1])
                time.sleep(0.01)
            usage = os.wait4(running.pid, 0)[2]
        wall, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
        report.seek(0)
        result = json.load(report)
    mutants = result["summary"]["total"]
    if result["summary"]["not_run"]:
        raise SystemExit(f"not every mutant was run: {result['summary']}")
    counts = [f"{count:,}" for count in (lines, result["tests"], mutants)]
    return [
        *counts,
        f"{cpu:.0f}",
        f"{wall:.0f}",
        f"{cpu / mutants * 1e3:.1f}",
        f"{peak / 1024:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=int, default=[1, 4, 13], help="for each crate")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    program("mutate")
    times = ["CPU (s)", "Wall (s)", "CPU for each mutant (ms)"]
    rows = (measure(modules, options.seed) for modules in options.modules)
    print_table(["Lines", "Tests", "Mutants", *times, "Memory (MB)"], rows)


if __name__ == "__main__":
    main()
