#!/usr/bin/env python3
"""Checks the examples in Markdown pages against the programs in $MERGELENS_BIN.

In every `sh` or `console` block, each call of `localize` or `mutate` must parse.

A block that opens with `sh run=FIXTURE` or `console run=FIXTURE` is also run, in a folder that
.ci/examples/FIXTURE/setup.sh has filled (`empty` has no script). A page's blocks with one fixture
share that folder. A command must exit 0, unless it ends in a comment with `exits N`. In a
`console` block the commands follow `$ `, and what stands below one must be its standard output,
apart from white space and with `…` for any text.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(sh|console)(?: run=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@dataclass
class Example:
    line: int
    command: str
    fixture: str | None
    output: str = ""


def examples(text: str) -> Iterator[Example]:
    for block in BLOCK.finditer(text):
        kind, fixture, body = block.groups()
        found: list[Example] = []
        for number, line in enumerate(body.splitlines(), text.count("\n", 0, block.start()) + 2):
            if found and found[-1].command.endswith("\\"):
                found[-1].command = found[-1].command.removesuffix("\\") + line
            elif kind == "console" and not line.startswith("$ "):
                found[-1].output += line + "\n"
            elif line.strip() and not line.startswith("#"):
                found.append(Example(number, line.removeprefix("$ "), fixture))
        yield from found


def calls(command: str) -> Iterator[list[str]]:
    """Each call of our programs in a line of shell, up to its `--`."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words: list[str] = []
    for word in [*lexer, ";"]:
        if word not in ("--", ";", "&&", "||", "|", "<", ">", ">>", "&"):
            words.append(word)
            continue
        if words[:1] in (["localize"], ["mutate"]):
            yield words
        words = []


def matches(shown: str, printed: str) -> bool:
    pieces = (re.escape(" ".join(piece.split())) for piece in shown.split("…"))
    return re.fullmatch(".*".join(pieces), " ".join(printed.split())) is not None


def execute(words: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )


def problem(example: Example, scratch: Path) -> str | None:
    if example.fixture is None:
        # Words are read from the left, so help comes only if all before it are sound.
        helped = (execute([*call, "--help"], scratch) for call in calls(example.command))
        return next((ran.stderr for ran in helped if ran.returncode), None)

    folder = scratch / example.fixture
    if not folder.exists():
        folder.mkdir()
        if example.fixture != "empty":
            setup = ROOT / ".ci/examples" / example.fixture / "setup.sh"
            subprocess.run([setup], cwd=folder, check=True)
    ran = execute(["bash", "-o", "pipefail", "-c", example.command], folder)
    stated = re.search(r"#.*\bexits (\d+)", example.command)
    if ran.returncode != (int(stated[1]) if stated else 0):
        return f"it exits {ran.returncode}:\n{ran.stdout}{ran.stderr}"
    if example.output.strip() and not matches(example.output, ran.stdout):
        return f"it prints:\n{ran.stdout}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", nargs="*", type=Path, help="default: the README and all of docs/")
    pages = parser.parse_args().pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    programs = Path(os.environ.get("MERGELENS_BIN", ROOT / "target/debug")).resolve()
    if not (programs / "localize").exists():
        sys.exit(f"there is no {programs}/localize; run `cargo build`, or set MERGELENS_BIN")
    os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    os.environ["BROWSER"] = "true"
    os.environ.pop("CARGO_TARGET_DIR", None)

    run = failed = 0
    for page in pages:
        with tempfile.TemporaryDirectory(prefix="mergelens-examples-") as scratch:
            for example in examples(page.read_text()):
                run += example.fixture is not None
                if found := problem(example, Path(scratch)):
                    failed += 1
                    print(f"{page}:{example.line}: {example.command}\n{found}", flush=True)
    print(f"{run} examples were run and the others parsed; {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
