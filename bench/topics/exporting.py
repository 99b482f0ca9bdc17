"""`osmdex export` against `osmium export`. Both write to /dev/null, so that the disk plays no part."""

import subprocess
from collections.abc import Iterator

from bench.context import BenchError, Command, Context, execute
from bench.measure import Comparison, Pair, Side
from bench.peers.osmium import export_command


def count_lines(command: Command) -> int:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        lines = sum(1 for _ in process.stdout or ())
    if process.returncode != 0:
        raise BenchError(f"{command[0]} ended with {process.returncode} while its output was counted")
    return lines


def side(name: str, command: Command, lines_per_document: int = 1) -> Side:
    return Side(name, command, lambda: count_lines(command) // lines_per_document)


def comparisons(context: Context) -> Iterator[Comparison]:
    source = context.extracts()
    version = execute(["osmium", "--version"]).splitlines()[0].split()[-1]
    osmium = side(f"osmium export {version}", export_command(source.path))
    ours = [
        side(f"osmdex export --format {name}", [context.osmdex, "export", source.path, "--format", name], lines)
        for name, lines in (("geojsonseq", 1), ("bulk", 2))
    ]
    yield Comparison(f"Export of {source.name}", [Pair(each, osmium, max_time=1 / 2, max_memory=1.5) for each in ours])
