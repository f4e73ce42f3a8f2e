"""python -m benchmarks.detectors [esc10] [kinds] [scale] [peers]

They read `commands`, `read-speech` and `esc10` in HWSIM_DATA. The peers need requirements.txt.
"""

import importlib
import sys

MODULES = {"esc10": "ours", "kinds": "ours", "scale": "ours", "peers": "peers"}

if __name__ == "__main__":
    for table in sys.argv[1:] or MODULES:
        getattr(importlib.import_module(f"benchmarks.detectors.{MODULES[table]}"), table)()
