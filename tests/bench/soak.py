"""The long soak: `python -m tests.bench.soak [--seed N]`. Exits 1 if anything went wrong."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.harness.daemons import Daemon
from tests.harness.soak import leaks, soak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"seed": 1, "clients": 50, "calls": 50_000}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as folder:
        report = soak(
            lambda config: Daemon(Path(folder), config).start(), **vars(parser.parse_args())
        )
    print("Outcomes:", dict(report.outcomes.most_common()))
    print("Faults:", dict(report.faults.most_common()))
    for memory, descriptors, tasks in report.levels:
        print(f"At rest: {memory >> 20} MB, {descriptors} descriptors, {tasks} tasks")
    print("Wrong:", len(report.wrong), *report.wrong[:20], sep="\n  ")
    print("Leaks:", leaks(report) or "none")
    sys.exit(bool(report.wrong or leaks(report)))


if __name__ == "__main__":
    main()
