#!/bin/sh
# Builds the adapter in the folder DIR (default: target/automerge), and prints the program's path.
# It is no member of the workspace, so that nobody else has to compile automerge.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
dir=${1:-$here/../../target/automerge}
mkdir -p "$dir"
dir=$(cd "$dir" && pwd)
cp -p "$here/Cargo.toml.in" "$dir/Cargo.toml"
cp -p "$here/main.rs" "$dir/main.rs"
cargo build --manifest-path "$dir/Cargo.toml" --target-dir "$dir/target" >&2
echo "$dir/target/debug/automerge-editor"
