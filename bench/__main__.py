"""The command line of bench/run."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import report
from bench.context import ROOT, BenchError, Context
from bench.measure import measure
from bench.topics import TOPICS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Runs osmdex side by side with its peers, and prints Markdown tables. Use an idle machine.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(TOPICS)} (default: all)")
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("OSMDEX_BENCH_DATA", ROOT.parent / "shared/data"),
        help="folder with extracts/*.osm.pbf and, for updates, history/andorra.osh.pbf and ../tools/cut-history "
        "(default: $OSMDEX_BENCH_DATA, or ../shared/data)",
    )
    parser.add_argument("--input", type=Path, help="a sorted OSM file to use instead of the standard extracts")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each side, after a warm-up (default: 5)")
    parser.add_argument("--url", help="the server (default: the one that scripts/services starts)")
    parser.add_argument("--osmdex", type=Path, help="the program to measure (default: builds build/osmdex)")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in TOPICS]:
        parser.error(f"no benchmark named {unknown[0]}; there are: {', '.join(TOPICS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def run(arguments: argparse.Namespace) -> None:
    if not arguments.osmdex:
        subprocess.run([ROOT / "scripts/build"], stdout=sys.stderr, check=True)
    with tempfile.TemporaryDirectory(prefix="osmdex-bench-") as scratch:
        context = Context(
            osmdex=(arguments.osmdex or ROOT / "build/osmdex").absolute(),
            data=arguments.data,
            scratch=Path(scratch),
            input=arguments.input,
            url=arguments.url,
        )
        print(report.machine(arguments.runs), flush=True)
        for name in arguments.names or TOPICS:
            for comparison in TOPICS[name](context):
                print(report.tables(comparison, measure(comparison, arguments.runs)), flush=True)


if __name__ == "__main__":
    try:
        run(parse_arguments())
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"bench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
