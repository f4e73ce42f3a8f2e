"""python -m benchmarks.conceptors [models] [parts] [scale] [peers]

The peers need requirements.txt.
"""

import importlib
import sys

MODULES = {"models": "ours", "parts": "ours", "scale": "scale", "peers": "peers"}

if __name__ == "__main__":
    for table in sys.argv[1:] or MODULES:
        getattr(importlib.import_module(f"benchmarks.conceptors.{MODULES[table]}"), table)()
