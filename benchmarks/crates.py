#!/usr/bin/env python3
"""Run both programs on published crates and on this workspace, and compare them with `cargo test`.

For `localize` it checks that the counts of passed, failed and ignored tests are cargo's; finds the
share of the lines that rustc's coverage sees run which ours sees run too; times both from a cold
start; and counts the dependencies that are rebuilt after an edit.

For `mutate` it builds every mutant's switch and tries one shard of about twenty. It checks that the
tests which pass before any mutation are as many as cargo's, that the exit status is 0 or 2, and that
each mutant of the shard gets an outcome. Exits 1 if a target is missed.

The dependencies are built once and their time is added to both sides. Benchmark-only dependencies are
removed, since they would only make the ratio look better. Each half's result is kept in FOLDER, and
is not measured again while it is there.
"""

import argparse
import json
import re
import shutil
import statistics
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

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
    "nom": "8.0.0",
    "itertools": "0.14.0",
}
# Test files that need a package which was not published with them.
UNBUILDABLE = {"nom": ["tests/expression_ast.rs"]}
SCOPE = ["--workspace"]
SAMPLE = 20
# One package only: a mutant of our code for deleting files or ending processes could do real harm.
MUTATED_HERE = ["--package=mergelens-subject"]
LEAST_SHARE = 0.98
MOST_TIME = 1.5

BENCHES = re.compile(
    r"^\[(\[bench\]|.*dev-dependencies\.(criterion|divan))\]\n(?:[^\[\n].*\n|\n)*", re.MULTILINE
)
SUMMARY = re.compile(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored", re.MULTILINE)
TEST_MARK = re.compile(r"(\s*)#\[(cfg\((all\()?test\b.*|(\w+::)?test\b.*)\]")
# A wrapper for the workspace's own crates, which rustc's version queries pass through.
# It is bash, since dash drops variables such as CARGO_BIN_EXE_a-b.
WRAPPER = '#!/usr/bin/env bash\n[ -n "$CARGO_MANIFEST_DIR" ] || exec "$@"\n{}\n'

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


@dataclass(frozen=True)
class Mutated:
    """`cargo` and `ours` count the tests that pass, and those that fail."""

    cargo: list[int]
    ours: list[int]
    mutants: int
    summary: dict[str, int]
    warnings: list[str]

    @property
    def judged(self) -> int:
        return self.summary["total"] - self.summary["not_run"]

    @property
    def is_sound(self) -> bool:
        return self.ours == self.cargo and 0 < self.judged == self.summary["total"]


Half = TypeVar("Half", Result, Mutated)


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


def rustc_coverage(root: Path, llvm: Path) -> Lines:
    profiles = root.parent / "profiles"
    env = wrapper(root.parent / "cover", 'exec "$@" -Cinstrument-coverage -Cdebuginfo=0')
    env["LLVM_PROFILE_FILE"] = str(profiles / "%m.profraw")
    run = timed(
        ["cargo", "test", "--tests", "--no-fail-fast", "--message-format=json", *SCOPE], root, env
    )
    if not SUMMARY.search(run.stdout):
        raise Failed("the tests did not run under rustc's coverage", run)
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
    root.parent.mkdir(parents=True)
    if name == WORKSPACE:
        shutil.copytree(ROOT, root, symlinks=True, ignore=shutil.ignore_patterns("target", ".git"))
        return
    manifest = fetch_crate(name, CRATES[name], root) / "Cargo.toml"
    manifest.write_text(BENCHES.sub("", manifest.read_text()))
    for test in UNBUILDABLE.get(name, []):
        (root / test).write_text("")
    timed(["cargo", "fetch"], root)


def cargo_test(root: Path, scope: list[str]) -> tuple[Timed, list[int]]:
    """The run, and how many tests passed, failed and were ignored."""
    cargo = timed(["cargo", "test", "--no-fail-fast", *scope], root)
    if not (summaries := SUMMARY.findall(cargo.stdout)):
        raise Failed("cargo test ran nothing", cargo)
    return cargo, [sum(int(summary[column]) for summary in summaries) for column in range(3)]


def measure_localize(name: str, root: Path, llvm: Path) -> Result:
    localize = program("localize")
    only_dependencies = wrapper(root.parent / "refuse", "exit 1")
    dependencies = timed(
        ["cargo", "build", "--tests", "--keep-going", *SCOPE], root, only_dependencies
    )
    libraries = built_libraries(root)

    cargo, counts = cargo_test(root, SCOPE)
    run: list[str | Path] = [localize, "run", "--formula=ochiai", "--format=json", *SCOPE]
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

    reference = rustc_coverage(root, llvm)
    missed = sorted(reference - covered(seen.stdout, root))
    return Result(
        cargo=counts,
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


def measure_mutate(name: str, root: Path, result: Result | None) -> Mutated:
    mutate = program("mutate")
    scope = MUTATED_HERE if name == WORKSPACE else SCOPE
    counts = result.cargo if result and scope == SCOPE else cargo_test(root, scope)[1]
    flags = ["--format=json", *scope]
    mutants = len(timed([mutate, "list", *flags], root).json()["mutants"])
    shard = f"--shard=0/{max(1, mutants // SAMPLE)}"
    run = timed([mutate, "run", shard, "--skip-failing", *flags], root)
    if run.status not in (0, 2):
        raise Failed("mutate failed", run)
    report = run.json()
    return Mutated(
        cargo=counts[:2],
        ours=[report["tests"], len(report["left_out"])],
        mutants=mutants,
        summary=report["summary"],
        warnings=[line for line in run.stderr.splitlines() if line.startswith("warning")],
    )


def measure(
    name: str, folder: Path, half: str | None, llvm: Path
) -> tuple[Result | None, Mutated | None]:
    """Both halves' results, as far as they are kept or wanted. They share one copy of the crate."""
    root = folder / name / "project"
    shutil.rmtree(root.parent, ignore_errors=True)

    def kept(which: str, kind: type[Half], make: Callable[[], Half]) -> Half | None:
        path = folder / f"{name}.{which}.json"
        if not path.exists() and half in (None, which):
            print(f"measuring {which} on {name}", file=sys.stderr)
            if not root.exists():
                fetch(name, root)
            path.write_text(json.dumps(asdict(make()), indent=1))
        return kind(**json.loads(path.read_text())) if path.exists() else None

    result = kept("localize", Result, lambda: measure_localize(name, root, llvm))
    mutated = kept("mutate", Mutated, lambda: measure_mutate(name, root, result))
    # What went wrong is left to be looked at.
    if (not result or result.ours == result.cargo) and (not mutated or mutated.is_sound):
        shutil.rmtree(root.parent, ignore_errors=True)
    return result, mutated


def row(name: str, result: Result | None, mutated: Mutated | None) -> list[object]:
    halves = [half for half in (result, mutated) if half]
    unequal = [f"{half.ours}, not {half.cargo}" for half in halves if half.ours != half.cargo]
    cells: list[object] = [
        f"{name} {CRATES.get(name, '')}".strip(),
        f"{sum(halves[0].cargo):,}",
        "; ".join(unequal) or "equal",
    ]
    if result:
        cells += [
            f"{result.lines:,}",
            f"{result.share:.1%}",
            f"{result.dependencies_cpu + result.cargo_cpu:.1f}",
            f"{result.ratio:.2f}",
            len(result.rebuilt),
        ]
    else:
        cells += [""] * 5
    if mutated:
        return [*cells, f"{mutated.mutants:,}", f"{mutated.judged} of {mutated.summary['total']}"]
    return [*cells, "", ""]


def meets_targets(results: list[Result]) -> bool:
    share = 1 - sum(len(it.missed) for it in results) / sum(it.lines for it in results)
    ratio = statistics.median(result.ratio for result in results)
    print(f"\n{len(results)} projects: {share:.2%} of lines seen, median time ratio {ratio:.2f}")
    exact = all(result.ours == result.cargo and not result.rebuilt for result in results)
    return exact and min(result.share for result in results) >= LEAST_SHARE and ratio <= MOST_TIME


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for work and results, outside any workspace")
    parser.add_argument("--llvm", type=Path, help="folder with the llvm-cov of rustc's LLVM")
    parser.add_argument("--only", nargs="+", choices=[*CRATES, WORKSPACE], metavar="CRATE")
    parser.add_argument("--half", choices=["localize", "mutate"], help="run only this program")
    arguments = parser.parse_args()
    if arguments.llvm is None and arguments.half != "mutate":
        parser.error("--llvm is needed, except with --half mutate")
    folder, llvm = arguments.folder.resolve(), Path(arguments.llvm or "").resolve()

    found: dict[str, tuple[Result | None, Mutated | None]] = {}
    names = arguments.only or [*CRATES, WORKSPACE]
    for name in names:
        try:
            found[name] = measure(name, folder, arguments.half, llvm)
        except Failed as error:
            print(f"{name}: {error}", file=sys.stderr)
    headings = "Crate|Tests|Outcomes|Lines run|Seen|cargo test, s|Ratio|Rebuilt|Mutants|Judged"
    print_table(headings.split("|"), [row(name, *found[name]) for name in sorted(found)])
    results = [result for result, _ in found.values() if result]
    met = not results or meets_targets(results)
    sound = all(mutated.is_sound for _, mutated in found.values() if mutated)
    return 0 if met and sound and len(found) == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
