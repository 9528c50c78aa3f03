"""A server for `localize suite --serve`, around the `merge3` package (pip install merge3).

localize suite --serve -- python3 examples/merge3_server.py
"""

import json
import re
import sys

from merge3 import Merge3  # type: ignore[import-not-found, unused-ignore]


def lines(text: str) -> list[str]:
    # str.splitlines would also split at form feeds and Unicode's separators.
    return re.findall(r"[^\n]*\n|[^\n]+", text)


for line in sys.stdin:
    request = json.loads(line)
    try:
        merge = Merge3(*(lines(request[name]) for name in ("base", "ours", "theirs")))
        conflicts = any(region[0] == "conflict" for region in merge.merge_regions())
        answer = {"text": "".join(merge.merge_lines()), "conflicts": conflicts}
    except Exception as error:  # noqa: BLE001
        answer = {"error": repr(error)}
    print(json.dumps(answer), flush=True)
