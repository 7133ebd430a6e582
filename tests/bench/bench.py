# SPDX-License-Identifier: GPL-2.0-only
"""Measures pcmon beside its peers in the virtual Xeon. Exits with 1 if a target is missed."""

import argparse
import sys

import bursts
import bus_map
import cost
import diagnose
import exporter
import fast
import memory
import perf_backend
import recording
import regions
import report
import scale
from kernels import STOCK
from figures import table
from session import GuestError

# Each scenario takes a kernel series and yields figures.
SCENARIOS = {"cost": cost.run, "memory": memory.run, "bursts": bursts.run, "scale": scale.run,
             "recording": recording.run,
             "fast": fast.run, "regions": regions.run, "report": report.run,
             "exporter": exporter.run, "map": bus_map.run, "diagnose": diagnose.run,
             "perf": perf_backend.run}
ON_REQUEST = {"profile": fast.profile}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernel", choices=STOCK, default="6.12")
    parser.add_argument("--only", choices=[*SCENARIOS, *ON_REQUEST], action="append",
                        help="run this scenario and not all")
    arguments = parser.parse_args()
    print(f"Simulated hardware, Linux {arguments.kernel}. "
          "docs/reference/performance.md has the method.", flush=True)
    missed = []
    for name in arguments.only or SCENARIOS:
        try:
            figures = list((SCENARIOS | ON_REQUEST)[name](arguments.kernel))
        except GuestError as error:
            sys.exit(f"bench: {name}: {error}")
        print(f"\n## {name}\n\n{table(figures)}", flush=True)
        missed += [f"{name}: {figure.name.strip()}" for figure in figures if figure.holds is False]
    for target in missed:
        print(f"bench: missed a target of {target}", file=sys.stderr)
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
