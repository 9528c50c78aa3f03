"""What the benchmark commands share: building Mergelens, timing a command, fetching a crate."""

import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Timed:
    """A finished command. `cpu` is user plus system seconds, its children's included."""

    status: int
    stdout: str
    stderr: str
    cpu: float
    wall: float

    def json(self) -> Any:
        try:
            return json.loads(self.stdout)
        except json.JSONDecodeError:
            raise SystemExit(f"no JSON (exit status {self.status}):\n{self.stderr}") from None


def program(name: str) -> Path:
    """A release build of `localize` or `mutate`; MERGELENS_BIN names a folder of ready ones."""
    if folder := os.environ.get("MERGELENS_BIN"):
        return Path(folder).resolve() / name
    build = ["cargo", "build", "--release", "--quiet", "--bin", name, "--message-format=json"]
    messages = subprocess.check_output(build, cwd=ROOT, text=True).splitlines()
    return next(Path(path) for line in messages if (path := json.loads(line).get("executable")))


def timed(
    command: Sequence[str | Path], cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> Timed:
    """Run a command to its end, with `env` added to the environment."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    cpu_before, started = cpu(), time.monotonic()
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    wall = time.monotonic() - started
    return Timed(done.returncode, done.stdout, done.stderr, cpu() - cpu_before, wall)


def fetch_crate(name: str, version: str, dest: Path) -> Path:
    """Copy a published crate to the new folder `dest`, as a workspace of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "lib.rs").touch()
        (Path(scratch) / "Cargo.toml").write_text(
            '[package]\nname = "fetch"\nedition = "2021"\n[lib]\npath = "lib.rs"\n[workspace]\n'
            f'[dependencies]\n{name} = {{ version = "={version}", default-features = false }}\n'
        )
        metadata = subprocess.check_output(
            ["cargo", "metadata", "--quiet", "--format-version=1"], cwd=scratch
        )
    package = next(p for p in json.loads(metadata)["packages"] if p["name"] == name)
    unwanted = shutil.ignore_patterns(".cargo-ok", "Cargo.toml.orig", "rust-toolchain*")
    source = Path(package["manifest_path"]).parent
    shutil.copytree(source, dest, ignore=unwanted, copy_function=shutil.copy)
    with (dest / "Cargo.toml").open("a") as manifest:
        manifest.write("\n[workspace]\n")
    return dest


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, ready for the docs."""
    for row in [headings, ["---"] * len(headings), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
