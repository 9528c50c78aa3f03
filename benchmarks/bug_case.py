#!/usr/bin/env python3
"""Turn a bug case into a standalone Cargo workspace.

Optional fix-up keys in case.json, applied to the buggy and the fixed version:
  "manifest": JSON merge patch for Cargo.toml; null deletes a key,
              e.g. {"dev-dependencies": {"criterion": null}, "bench": null}
  "remove":   files or folders to delete if present, e.g. ["benches"]
  "replace":  [{"file", "old", "new"}] text edits that keep the line count
  "pin":      {"dependency": "version"} to hold in Cargo.lock
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

Table = dict[str, Any]


def cargo(cwd: Path, *args: str) -> str:
    return subprocess.check_output(["cargo", "--quiet", *args], cwd=cwd, text=True)


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(toml_pair(k, v) for k, v in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def toml_pair(key: str, value: Any) -> str:
    return f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else toml(key)} = {toml(value)}"


def write_manifest(root: Path, manifest: Table) -> None:
    lines = [toml_pair(k, v) for k, v in manifest.items() if not isinstance(v, dict)]
    for name, table in manifest.items():
        if isinstance(table, dict):
            lines += ["", f"[{name}]", *(toml_pair(k, v) for k, v in table.items())]
    (root / "Cargo.toml").write_text("\n".join(lines).lstrip() + "\n", "utf-8")


def merge(table: Table, patch: Table) -> None:
    for key, value in patch.items():
        if value is None:
            table.pop(key, None)
        elif isinstance(value, dict):
            if not isinstance(table.get(key), dict):
                table[key] = {}
            merge(table[key], value)
        else:
            table[key] = value


def fetch(crate: str, version: str) -> Path:
    """Have cargo unpack a published version, yanked or not; return its folder."""
    with tempfile.TemporaryDirectory() as tmp:
        root = Path(tmp)
        (root / "lib.rs").touch()
        # `=version` is refused for a yanked release, but `update --precise` is not.
        for requirement in (f"={version}", "*"):
            write_manifest(
                root,
                {
                    "package": {"name": "fetch-case", "version": "0.0.0", "edition": "2021"},
                    "lib": {"path": "lib.rs"},
                    "dependencies": {crate: {"version": requirement, "default-features": False}},
                    "workspace": {},
                },
            )
            locked = subprocess.run(
                ["cargo", "generate-lockfile"], cwd=root, capture_output=True, check=False
            )
            if locked.returncode == 0:
                break
        if requirement == "*":
            cargo(root, "update", crate, "--precise", version)
        packages = json.loads(cargo(root, "metadata", "--format-version=1"))["packages"]
    (package,) = (p for p in packages if (p["name"], p["version"]) == (crate, version))
    return Path(package["manifest_path"]).parent


def prepare(case_dir: Path, dest: Path, fixed: bool) -> None:
    case = json.loads((case_dir / "case.json").read_text("utf-8"))
    if dest.exists() and any(dest.iterdir()):
        sys.exit(f"{dest} is not empty")
    source = fetch(case["crate"], case["fixed" if fixed else "buggy"])
    skip = shutil.ignore_patterns(".cargo-ok", "Cargo.toml.orig", "rust-toolchain*")
    shutil.copytree(source, dest, ignore=skip, copy_function=shutil.copy, dirs_exist_ok=True)

    for path in (dest / name for name in case.get("remove", [])):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for edit in case.get("replace", []):
        path, old, new = dest / edit["file"], edit["old"].encode(), edit["new"].encode()
        if old.count(b"\n") != new.count(b"\n"):
            sys.exit(f"an edit to {edit['file']} would move its lines")
        if path.exists():
            path.write_bytes(path.read_bytes().replace(old, new))

    test = dest / "tests" / "regression.rs"
    if test.exists():
        sys.exit(f'{test} belongs to the crate; list it under "remove"')
    test.parent.mkdir(exist_ok=True)
    shutil.copy(case_dir / "regression.rs", test)

    manifest = tomllib.loads((dest / "Cargo.toml").read_text("utf-8"))
    merge(manifest, {"workspace": None, "package": {"workspace": None}})
    merge(manifest, {"workspace": {}, **case.get("manifest", {})})
    # In edition 2015, declaring any test also turns discovery off.
    if manifest.get("test") or not manifest["package"].get("autotests", True):
        others = [t for t in manifest.get("test", []) if t["name"] != "regression"]
        manifest["test"] = [*others, {"name": "regression", "path": "tests/regression.rs"}]
    write_manifest(dest, manifest)

    for name, version in case.get("pin", {}).items():
        cargo(dest, "update", name, "--precise", version)
    cargo(dest, "fetch")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("case_dir", type=Path)
    parser.add_argument("dest", type=Path, help="a new or empty folder")
    parser.add_argument("--fixed", action="store_true", help="use the release with the fix")
    options = parser.parse_args()
    prepare(options.case_dir, options.dest, options.fixed)
