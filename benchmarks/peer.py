"""Runs one of the peers. run.py starts it as a process of its own:

python benchmarks/peer.py NAME INPUT OUTPUT [MODEL]
"""

import sys
from pathlib import Path

import peers

if __name__ == "__main__":
    try:
        peers.named(sys.argv[1])(*map(Path, sys.argv[2:]))
    except (ModuleNotFoundError, FileNotFoundError) as error:
        print(f"missing: {getattr(error, 'name', None) or error.filename}")
