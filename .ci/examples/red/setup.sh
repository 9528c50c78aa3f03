#!/usr/bin/env bash
# The green crate after two edits, one of which breaks a test.
set -euo pipefail
"$(dirname "$0")/../green/setup.sh"
sed -i 's/other < month/other <= month/' src/lib.rs
sed -i 's/month == 0 || month > 12/!(1..=12).contains(\&month)/' src/parse.rs
