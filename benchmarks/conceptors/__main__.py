"""python -m benchmarks.conceptors [models] [parts] [peers]; the last needs requirements.txt."""

import sys

from benchmarks.conceptors import ours

for table in sys.argv[1:] or ("models", "parts", "peers"):
    if table == "peers":
        from benchmarks.conceptors.peers import peers

        peers()
    else:
        {"models": ours.models, "parts": ours.parts}[table]()
