#!/usr/bin/env bash
# A small crate in git, whose tests pass and miss a few faults.
set -euo pipefail
cp -r "$(dirname "$0")"/{src,corpus} .
cp "$(dirname "$0")/Cargo.toml.in" Cargo.toml
printf '/target\n/Cargo.lock\n' >.gitignore

export GIT_CONFIG_GLOBAL=/dev/null
git init --quiet --initial-branch main
git add .
git -c user.name=Example -c user.email=example@example.invalid commit --quiet --message Calendar
git update-ref refs/remotes/origin/main HEAD
