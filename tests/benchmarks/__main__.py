"""Run the benchmarks: python -m tests.benchmarks [--quick] [NAME...]"""

import argparse
import importlib
import os
from pathlib import Path

from tests.benchmarks.measure import show

# As the program itself runs, for the peers too.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("PYSIDE6_OPTION_LAZY", "0")
NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))

parser = argparse.ArgumentParser("python -m tests.benchmarks")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
parser.add_argument("--quick", action="store_true", help="small inputs, to see that the benchmarks run")
arguments = parser.parse_args()
for name in arguments.names or NAMES:
    print(f"\n### {name}\n\n| work | aeinspect | peer | target |\n|-|-|-|-|", flush=True)
    show(importlib.import_module(f"tests.benchmarks.bench_{name}").run, arguments.quick)
