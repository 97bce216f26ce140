"""The shim beside @deepsql/mcp, against one nginx with fixed answers: tests/bench/race does the timing.

The filter is on and nothing is cached. On large answers we return one bounded page, and the peer all of it.
"""

from __future__ import annotations

import argparse
import subprocess

from race.race import Workload, advantage, race
from support.deps import NODE_MODULES
from support.isolation import keep_to_loopback
from support.programs import SHIM

TARGETS = {
    "start to first rows, ms": 6,
    "10-row call, ms": 3.5,
    "calls/s, 64 in flight": 8,
    "CPU a call, us": 12,
    "many-row call, ms": 5,
    "large schema, ms": 8,
    "memory after 1,000 calls, MB": 10,
    "peak memory, MB": 10,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"seed": 1, "rows": 1000, "tables": 2000, "rounds": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    keep_to_loopback()
    commands = {"ours": [str(SHIM)], "peer": ["node", str(NODE_MODULES / "@deepsql/mcp/deepsql-phase1-server.js")]}
    results = race(commands, Workload(options.seed, options.rows, options.tables), options.rounds)

    node = subprocess.check_output(["node", "--version"], text=True).strip()
    print(f"Seed {options.seed}, {options.rows} rows, {options.tables} tables, Node {node}.\n")
    print("| Figure | sqlbridge | @deepsql/mcp | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for figure, ours in results["ours"].items():
        peer, target = results["peer"][figure], f"{TARGETS[figure]}x" if figure in TARGETS else ""
        print(f"| {figure} | {ours:.5g} | {peer:.5g} | {advantage(figure, ours, peer):.1f}x | {target} |")


if __name__ == "__main__":
    main()
