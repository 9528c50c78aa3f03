#!/usr/bin/env bash
# Inputs to shrink and to merge, with the programs that fail on them.
set -euo pipefail
cp "$(dirname "$0")/load.py" .

users() {
    python3 -c '
import json, sys
users = [{"id": n, "name": f"user{n}", "age": 18 + n} for n in range(40)]
users[16]["age"] = int(sys.argv[1])
print(json.dumps({"version": 2, "users": users}, indent=1))' "$1"
}
users 18 >good.json
users 0 | tee users.json >bad.json

seq 8 >numbers
cat >check <<'END'
#!/bin/sh
[ "$(grep -c '^[178]$')" != 3 ]
END
chmod +x check

printf '1\n' >base
printf '0\n1\nA\n' >ours
printf '1\nB\n' >theirs
