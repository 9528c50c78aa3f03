"""Starting, running and grading labs with the programs in MERGELENS_BIN."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BIN = Path(os.environ.get("MERGELENS_BIN", ROOT / "target/debug")).resolve()


class Failure(Exception):
    """A lab does not behave as it should."""


def expect(holds: object, message: object) -> None:
    if not holds:
        raise Failure(message)


def run(folder: Path, *command: str | Path, exits: tuple[int, ...] = (0,)) -> str:
    """The output of a command, as a student would type it in `folder`."""
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    for variable in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]:
        environment.pop(variable, None)
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    expect(done.returncode in exits, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


@dataclass(frozen=True)
class Started:
    """A lab's project."""

    folder: Path

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def run(self, *command: str, exits: tuple[int, ...] = (0,)) -> str:
        return run(self.folder, *command, exits=exits)

    def check(self, *flags: str) -> Any:
        return json.loads(
            self.run("localize", "lab", "check", "--format=json", *flags, exits=(0, 2))
        )


def start(lab: str, seed: str, folder: Path) -> Started:
    run(HERE, "localize", "lab", "start", lab, folder, f"--seed={seed}")
    return Started(folder)
