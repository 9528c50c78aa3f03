#!/usr/bin/env python3
"""Count the judge's calls for `localize shrink`, picire and lithium, and measure our memory.

The peers come from PyPI (`pip install picire lithium-reducer`) and must be on PATH; one that is
missing is shown as such. Exits 1 if a target is missed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common import print_table, program, timed

TEN = [37, 141, 259, 333, 478, 512, 690, 745, 871, 964]
# Lines, the needed ones in words and as numbers, and the most calls allowed.
ROWS: list[tuple[int, str, Sequence[int], int]] = [
    (1000, "500", [500], 15),
    (1000, "100, 900", [100, 900], 30),
    (1000, "400 to 407", range(400, 408), 30),
    (1000, "ten scattered", TEN, 105),
    (1000, "every 20th from 7", range(7, 1000, 20), 370),
    (10000, "ten scattered", [line * 10 for line in TEN], 140),
]
TOOLS = ["picire", "lithium", "ddmin", "adaptive"]
MOST_MEMORY = 3.0

# Exit status 0 while the braces balance and every needed line is there.
JUDGE = """#!/bin/sh
echo >> '{folder}/calls'
awk '/[{{]/ {{ depth++ }} /[}}]/ && --depth < 0 {{ broken = 1 }} END {{ exit broken || depth }}' "$1" ||
    exit 125
[ "$(grep -cxFf '{folder}/needed' "$1")" = {count} ]
"""


def reduce(
    tool: str, localize: Path, lines: Sequence[str], needed: Sequence[str], by: str
) -> tuple[int, list[str]] | None:
    """The judge's calls and the lines that are left; None if the tool is not installed."""
    if tool in ("picire", "lithium") and not shutil.which(tool):
        return None
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source, judge, result = folder / "input", folder / "judge.sh", folder / "out" / "input"
        source.write_text("".join(f"{line}\n" for line in lines))
        (folder / "needed").write_text("".join(f"{line}\n" for line in needed))
        judge.write_text(JUDGE.format(folder=folder, count=len(needed)))
        judge.chmod(0o755)
        command: list[str | Path]
        if tool == "picire":
            command = [tool, "--input", source, "--test", judge, "--out", result.parent, "--quiet"]
        elif tool == "lithium":
            (folder / "condition.py").write_text(
                "import subprocess\ndef interesting(arguments, prefix):\n"
                f"    return subprocess.call([{str(judge)!r}, arguments[0]]) == 0\n"
            )
            command, result = [tool, "condition.py", source], source
        else:
            flags = ["--script", "-j", "1", "--by", by, "--algorithm", tool]
            command = [localize, "shrink", source, "--output", result, *flags, "--", judge, "{}"]
        # With assertions on, picire calls the judge again to check itself.
        done = timed(command, folder, {"PYTHONOPTIMIZE": "1"})
        if done.status != 0:
            raise SystemExit(f"{tool} ended with status {done.status}:\n{done.stderr}")
        return (folder / "calls").read_text().count("\n"), result.read_text().splitlines()


def calls(localize: Path) -> bool:
    met, rows = True, []
    for count, words, numbers, target in ROWS:
        lines, needed = [str(n) for n in range(count)], [str(n) for n in numbers]
        results = [reduce(tool, localize, lines, needed, "lines") for tool in TOOLS]
        if any(result and result[1] != needed for result in results):
            raise SystemExit(f"a result is not the needed lines ({words})")
        met &= results[-1] is not None and results[-1][0] <= target
        cells = [f"{result[0]:,}" if result else "missing" for result in results]
        rows.append([f"{count:,}", words, *cells, target])
    print_table(["Lines", "Needed", *TOOLS, "Target"], rows)
    return met


def braces(localize: Path) -> bool:
    needed = ["first", "second", "third"]
    lines = [line for name in needed for line in (name, f"beside {name}")]
    for depth in range(4):
        filler = [f"line {depth}.{n}" for n in range(10)]
        lines = [*filler, f"block {depth} {{", *lines, "}", f"other {depth} {{", *filler, "}"]
    runs = [*((tool, "lines") for tool in TOOLS), ("adaptive", "syntax"), ("adaptive", "auto")]
    met, rows = True, []
    for tool, by in runs:
        result = reduce(tool, localize, lines, needed, by)
        met &= tool != "adaptive" or (result is not None and result[1] == needed)
        rows.append([tool, by, *((len(result[1]), result[0]) if result else ("missing", ""))])
    print_table(["Nested braces", "By", "Lines left", "Calls"], rows)
    return met


def memory(localize: Path, megabytes: int) -> bool:
    needed = ["first", "second", "third"]
    shapes = [
        ("log lines", "", "2024-01-01 12:00:00 GET /index.html (200) in 15 ms\n", "{}\n", ""),
        ("two-byte lines", "", "x\n", "{}\n", ""),
        ("JSON array", "[\n", '{"id": 1, "tags": ["a", "b"]},\n', '"{}",\n', "0]\n"),
    ]
    shell = " && ".join(f'grep -q {word} "$0"' for word in needed)
    met, rows = True, []
    for name, head, filler, line, tail in shapes:
        with tempfile.TemporaryDirectory() as scratch:
            source, result = Path(scratch) / "input", Path(scratch) / "result"
            # Written in pieces, since a child's peak memory starts at its parent's.
            with source.open("w") as file:
                file.write(head)
                for piece in range(100):
                    file.write(filler * (megabytes * 10_000 // len(filler)))
                    if piece % 30 == 17:
                        file.write(line.format(needed[piece // 30]))
                file.write(tail)
            command = [str(localize), "shrink", str(source), "--output", str(result), "--script"]
            command += ["-q", "-j", "4", "--", "sh", "-c", shell, "{}"]
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
                raise SystemExit(f"shrinking {name} failed")
            ratio = usage.ru_maxrss * 1024 / source.stat().st_size
            met &= ratio <= MOST_MEMORY
            cpu = usage.ru_utime + usage.ru_stime
            rows.append([name, f"{ratio:.1f} x", f"{cpu:.0f} s", result.stat().st_size])
    print_table([f"{megabytes} MB of", "Peak memory", "CPU with the judge's", "Bytes left"], rows)
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["calls", "braces", "memory"])
    parser.add_argument("--megabytes", type=int, default=100, help="the size of the large inputs")
    options = parser.parse_args()
    localize = program("localize")
    met = True
    if options.only in (None, "calls"):
        met &= calls(localize)
    if options.only in (None, "braces"):
        met &= braces(localize)
    if options.only in (None, "memory"):
        met &= memory(localize, options.megabytes)
    sys.exit(0 if met else "a target was missed")


if __name__ == "__main__":
    main()
