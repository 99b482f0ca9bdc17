"""History queries against osmium's tools, and a small area of a store against the store's size."""

import csv
import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.context import BenchError, Command, Context, execute
from bench.measure import Comparison, Pair, Side
from bench.topics.scaling import tiled

ROADS = ["--filter", "highway=* and type:way", "--time", "2008-01/2016-12/P1M", "--format", "csv"]
MONTHS = [f"{year}-{month:02}-01T00:00:00Z" for year in range(2008, 2017) for month in range(1, 13)]

# Arguments: the history, a scratch folder, and the times. It prints the roads, and leaves out measuring them.
EACH_MONTH = """
set -e
history=$1 scratch=$2
shift 2
for time; do
    osmium time-filter "$history" "$time" --overwrite -o "$scratch/month.osm.pbf"
    osmium tags-filter "$scratch/month.osm.pbf" w/highway --remove-tags --overwrite -o "$scratch/roads.osm.pbf"
    osmium export "$scratch/roads.osm.pbf" --geometry-types=linestring -f geojsonseq
done
"""


def andorra(context: Context) -> Path:
    path = context.data / "history/andorra.osh.pbf"
    if not path.is_file():
        raise BenchError(f"there is no {path}: give a folder with --data")
    return path


def road_lengths(context: Context, name: str, *source: str | Path) -> Side:
    def roads() -> int:
        table = execute([context.osmdex, "stats", "count", *source, *ROADS])
        return sum(int(row["value"]) for row in csv.DictReader(table.splitlines()))

    return Side(name, [context.osmdex, "stats", "length", *source, *ROADS], roads)


def library_queries(context: Context) -> Comparison:
    history = andorra(context)
    build = context.osmdex.parent
    subprocess.run(["cmake", "--build", build, "--target", "osmdex_history_queries"], capture_output=True, check=True)
    command: Command = [build / "osmdex_history_queries", history, history.with_name("queries.tsv")]
    ours = Side("the 26 queries, loading included", command, lambda: int(json.loads(execute(command))["items"]))
    peer = Side("osmium fileinfo -e --no-crc", ["osmium", "fileinfo", "-e", "--no-crc", history], lambda: 0)
    return Comparison("Andorra's history through the library", [Pair(ours, peer, max_time=8)])


def monthly_roads(context: Context) -> Comparison:
    history = andorra(context)
    command: Command = ["sh", "-c", EACH_MONTH, "sh", history, context.scratch, *MONTHS]
    peer = Side("osmium time-filter, tags-filter and export", command, lambda: execute(command).count("\n"))
    return Comparison(
        f"The length of Andorra's roads in {len(MONTHS)} months, from the file",
        [Pair(road_lengths(context, "osmdex stats length", history), peer, max_time=1 / 20)],
        most_runs=1,
    )


def comparisons(context: Context) -> Iterator[Comparison]:
    yield library_queries(context)
    yield monthly_roads(context)

    stores = {copies: context.scratch / f"history-{copies}x" for copies in (30, 1)}
    for copies, store in stores.items():
        execute([context.osmdex, "import", tiled(context, andorra(context), copies), "--store", store, "--no-index"])
    large, small = (
        road_lengths(context, f"a store of {copies}x Andorra", "--store", store, "--bbox", "1.5,42.49,1.56,42.53")
        for copies, store in stores.items()
    )
    yield Comparison("The roads of one town, in a large and a small store", [Pair(large, small, max_time=1.5)])
    for store in stores.values():
        shutil.rmtree(store)
