#!/usr/bin/env python3
"""Compare `localize run` with `cargo test` and with rustc's own coverage, on published crates.

For each crate it checks that the counts of passed, failed and ignored tests are cargo's; finds the
share of the lines that rustc's coverage sees run which ours sees run too; times both from a cold
start; and counts the dependencies that are rebuilt after an edit. Exits 1 if a target is missed.

The dependencies are built once and their time is added to both sides. Benchmark-only dependencies are
removed, since they would only make the ratio look better. Results are kept in FOLDER, and a crate
whose result is there is not measured again.
"""

import argparse
import json
import re
import shutil
import statistics
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from common import ROOT, Timed, fetch_crate, print_table, program, timed

WORKSPACE = "mergelens"
CRATES = {
    "strsim": "0.11.1",
    "semver": "1.0.28",
    "itoa": "1.0.15",
    "heck": "0.5.0",
    "shlex": "1.3.0",
    "scopeguard": "1.2.0",
    "smallvec": "1.13.2",
    "httparse": "1.10.1",
    "same-file": "1.0.6",
    "glob": "0.3.2",
    "fastrand": "2.3.0",
    "arrayvec": "0.7.6",
    "either": "1.15.0",
    "atomic-waker": "1.1.2",
    "event-listener": "5.4.0",
    "indexmap": "2.10.0",
    "regex-syntax": "0.8.5",
    "bytes": "1.10.1",
    "serde_json": "1.0.140",
    "clap_builder": "4.5.40",
    "toml_edit": "0.22.27",
    "chrono": "0.4.41",
    "itertools": "0.14.0",
}
LEAST_SHARE = 0.98
MOST_TIME = 1.5

BENCHES = re.compile(
    r"^\[(\[bench\]|.*dev-dependencies\.(criterion|divan))\]\n(?:[^\[\n].*\n|\n)*", re.MULTILINE
)
SUMMARY = re.compile(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored", re.MULTILINE)
TEST_MARK = re.compile(r"(\s*)#\[(cfg\((all\()?test\b.*|(\w+::)?test\b.*)\]")
# A wrapper for the workspace's own crates, which rustc's version queries pass through.
WRAPPER = '#!/bin/sh\n[ -n "$CARGO_MANIFEST_DIR" ] || exec "$@"\n{}\n'

Lines = set[tuple[str, int]]


@dataclass(frozen=True)
class Result:
    cargo: list[int]
    ours: list[int]
    lines: int
    missed: list[str]
    dependencies_cpu: float
    cargo_cpu: float
    our_cpu: float
    rebuilt: list[str]

    @property
    def share(self) -> float:
        return 1 - len(self.missed) / self.lines

    @property
    def ratio(self) -> float:
        return (self.dependencies_cpu + self.our_cpu) / (self.dependencies_cpu + self.cargo_cpu)


class Failed(Exception):
    def __init__(self, what: str, run: Timed) -> None:
        super().__init__(f"{what} (exit status {run.status}):\n{run.stderr[-2000:]}")


def wrapper(path: Path, action: str) -> dict[str, str]:
    path.write_text(WRAPPER.format(action))
    path.chmod(0o755)
    return {"RUSTC_WORKSPACE_WRAPPER": str(path)}


def covered(lcov: str, root: Path) -> Lines:
    lines: Lines = set()
    file = Path()
    for record in lcov.splitlines():
        if record.startswith("SF:"):
            file = (root / record[3:]).resolve()
        elif record.startswith("DA:") and file.is_relative_to(root):
            line, count = record[3:].split(",")[:2]
            if int(count) > 0:
                lines.add((str(file.relative_to(root)), int(line)))
    return lines


def product_lines(root: Path) -> Lines:
    """The lines under a `src` folder that are neither test code, comments nor bare brackets."""
    lines: Lines = set()
    test_modules: list[Path] = []
    for path in [*root.glob("src/**/*.rs"), *root.glob("*/src/**/*.rs")]:
        end_of_test = None
        for number, line in enumerate(path.read_text(errors="replace").split("\n"), 1):
            if end_of_test is None and (mark := TEST_MARK.match(line)):
                end_of_test = re.compile(mark[1] + r"(\}|[^\s/#].*[;}]\s*$)")
            elif end_of_test is None:
                if re.sub(r"//.*|[\s()\[\]{},;]", "", line):
                    lines.add((str(path.relative_to(root)), number))
            elif end_of_test.match(line):
                end_of_test = None
                if module := re.search(r"mod (\w+);", line):
                    test_modules += [path.parent / module[1], path.with_suffix("") / module[1]]

    def is_test_file(file: str) -> bool:
        return any((root / file).with_suffix("").is_relative_to(module) for module in test_modules)

    return {(file, number) for file, number in lines if not is_test_file(file)}


def rustc_coverage(root: Path, scope: list[str], llvm: Path) -> Lines:
    profiles = root.parent / "profiles"
    env = wrapper(root.parent / "cover", 'exec "$@" -Cinstrument-coverage -Cdebuginfo=0')
    env["LLVM_PROFILE_FILE"] = str(profiles / "%m.profraw")
    run = timed(
        ["cargo", "test", "--tests", "--no-fail-fast", "--message-format=json", *scope], root, env
    )
    messages = [
        json.loads(line) for line in run.stdout.splitlines() if line.startswith('{"reason"')
    ]
    objects = [f"--object={path}" for message in messages if (path := message.get("executable"))]
    merged = root.parent / "merged.profdata"
    timed([llvm / "llvm-profdata", "merge", "-o", merged, *profiles.glob("*.profraw")])
    export = timed(
        [llvm / "llvm-cov", "export", "--format=lcov", f"--instr-profile={merged}", *objects]
    )
    if export.status != 0:
        raise Failed("llvm-cov failed", export)
    return covered(export.stdout, root) & product_lines(root)


def built_libraries(root: Path) -> dict[str, int]:
    """When each dependency's library was written."""
    paths = root.glob("target/debug/deps/lib*.rlib")
    return {path.name: path.stat().st_mtime_ns for path in paths}


def fetch(name: str, root: Path) -> None:
    if name == WORKSPACE:
        shutil.copytree(ROOT, root, symlinks=True, ignore=shutil.ignore_patterns("target", ".git"))
        return
    manifest = fetch_crate(name, CRATES[name], root) / "Cargo.toml"
    manifest.write_text(BENCHES.sub("", manifest.read_text()))
    timed(["cargo", "fetch"], root)


def measure(name: str, root: Path, localize: Path, llvm: Path) -> Result:
    fetch(name, root)
    scope = ["--workspace"]
    only_dependencies = wrapper(root.parent / "refuse", "exit 1")
    dependencies = timed(
        ["cargo", "build", "--tests", "--keep-going", *scope], root, only_dependencies
    )
    libraries = built_libraries(root)

    cargo = timed(["cargo", "test", "--no-fail-fast", *scope], root)
    if not (summaries := SUMMARY.findall(cargo.stdout)):
        raise Failed("cargo test ran nothing", cargo)
    run: list[str | Path] = [localize, "run", "--formula=ochiai", "--format=json", *scope]
    ours = timed(run, root)
    if ours.status not in (0, 2):
        raise Failed("localize run failed", ours)

    # Stable rustc has no coverage for doctests, so the run after the edit leaves them out.
    with min(root.glob("**/src/lib.rs"), key=lambda path: len(path.parts)).open("a") as edited:
        edited.write("\nconst _: () = ();\n")
    again = timed([*run, "--tests"], root)
    seen = timed([localize, "coverage", "--format=lcov"], root)
    if again.status not in (0, 2) or seen.status != 0:
        raise Failed("localize failed after an edit", seen if seen.status else again)
    after = built_libraries(root)
    names = {library.split("-")[0] for library in libraries} - {"lib" + name.replace("-", "_")}
    rebuilt = [
        it for it, time in after.items() if it.split("-")[0] in names and libraries.get(it) != time
    ]

    reference = rustc_coverage(root, scope, llvm)
    missed = sorted(reference - covered(seen.stdout, root))
    return Result(
        cargo=[sum(int(summary[column]) for summary in summaries) for column in range(3)],
        ours=[ours.json()["tests"][key] for key in ("passed", "failed", "ignored")],
        lines=len(reference),
        missed=[
            f"{file}:{n}: {(root / file).read_text().splitlines()[n - 1].strip()}"
            for file, n in missed
        ],
        dependencies_cpu=dependencies.cpu,
        cargo_cpu=cargo.cpu,
        our_cpu=ours.cpu,
        rebuilt=rebuilt,
    )


def report(results: dict[str, Result]) -> bool:
    """Print the table, and say whether every target is met."""
    headings = [
        "Crate",
        "Tests",
        "Outcomes",
        "Lines run",
        "Seen",
        "cargo test, s",
        "Ratio",
        "Rebuilt",
    ]
    rows = [
        [
            f"{name} {CRATES.get(name, '')}",
            f"{sum(result.cargo):,}",
            "equal" if result.ours == result.cargo else f"{result.ours}, not {result.cargo}",
            f"{result.lines:,}",
            f"{result.share:.1%}",
            f"{result.dependencies_cpu + result.cargo_cpu:.1f}",
            f"{result.ratio:.2f}",
            len(result.rebuilt),
        ]
        for name, result in results.items()
    ]
    print_table(headings, rows)
    found = results.values()
    share = 1 - sum(len(result.missed) for result in found) / sum(result.lines for result in found)
    ratio = statistics.median(result.ratio for result in found)
    print(f"\n{len(results)} projects: {share:.2%} of lines seen, median time ratio {ratio:.2f}")
    exact = all(result.ours == result.cargo and not result.rebuilt for result in found)
    return exact and min(result.share for result in found) >= LEAST_SHARE and ratio <= MOST_TIME


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for work and results, outside any workspace")
    parser.add_argument(
        "--llvm", type=Path, required=True, help="folder with the llvm-cov of rustc's LLVM"
    )
    parser.add_argument("--only", nargs="+", choices=[*CRATES, WORKSPACE], metavar="CRATE")
    arguments = parser.parse_args()
    folder, localize = arguments.folder.resolve(), program("localize")

    results: dict[str, Result] = {}
    names = arguments.only or [*CRATES, WORKSPACE]
    for name in names:
        kept, work = folder / f"{name}.json", folder / name
        if not kept.exists():
            print(f"measuring {name}", file=sys.stderr)
            shutil.rmtree(work, ignore_errors=True)
            work.mkdir(parents=True)
            try:
                result = measure(name, work / "project", localize, arguments.llvm.resolve())
            except Failed as error:
                print(f"{name}: {error}", file=sys.stderr)
                continue
            kept.write_text(json.dumps(asdict(result), indent=1))
            if result.ours == result.cargo:
                shutil.rmtree(work)
        results[name] = Result(**json.loads(kept.read_text()))
    met = bool(results) and report(results)
    return 0 if met and len(results) == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
