"""`make bench`, or one part of it: `python -m tests.benchmarks learning`."""

import os
import platform
import sys

from tests.benchmarks import compiling, engine, learning, markets, scripts, studio
from tests.benchmarks.measuring import missed

PARTS = {"engine": engine.main, "learning": learning.main, "scripts": scripts.main, "compiling": compiling.main}
PARTS |= {"markets": markets.main, "studio": studio.main}

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for part in sys.argv[1:] or PARTS:
    PARTS[part]()
sys.exit(f"Short of target: {'; '.join(missed)}" if missed else 0)
