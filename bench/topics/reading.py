"""Decoding PBF blocks against libosmium, and updating a route whose nodes lie far apart in id."""

import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.context import ROOT, Command, Context, execute
from bench.measure import Comparison, Pair, Side

ROUTE_NODES, NODES_PER_WAY = 8000, 20
# More than a block holds, so that each node of the route lies in a block of its own.
SCATTERED = 1100


def decoding(context: Context) -> Iterator[Comparison]:
    execute(["cmake", "--build", ROOT / "build", "--target", "osmdex_pbf_decoding"])
    source, unpacked = context.extracts(), context.scratch / "unpacked.osm.pbf"
    execute(["osmium", "cat", source.path, "--overwrite", "-o", unpacked, "-f", "pbf,pbf_compression=none"])

    def side(decoder: str) -> Side:
        command: Command = [ROOT / "build/osmdex_pbf_decoding", decoder, unpacked]
        return Side(decoder, command, lambda: int(execute(command)))

    yield Comparison(f"Decoding the blocks of {source.name}", [Pair(side("osmdex"), side("libosmium"))])


def write_route(path: Path, spacing: int) -> None:
    """One node in `spacing` is the route's. The map has as many nodes whatever the spacing."""
    places = random.Random(1)
    metadata = "v1 c1 t2020-01-01T00:00:00Z"
    with path.open("w") as out:
        for index in range(ROUTE_NODES * SCATTERED):
            out.write(f"n{index + 1} {metadata} x{8 + places.random():.7f} y{50 + places.random():.7f}\n")
        ways = range(ROUTE_NODES // NODES_PER_WAY)
        for way in ways:
            nodes = ",".join(f"n{(way * NODES_PER_WAY + step) * spacing + 1}" for step in range(NODES_PER_WAY))
            out.write(f"w{way + 1} {metadata} Thighway=path N{nodes}\n")
        out.write(f"r1 {metadata} Ttype=route M{','.join(f'w{way + 1}@' for way in ways)}\n")


def scattered_route(context: Context) -> Iterator[Comparison]:
    store, files, diff = (context.scratch / name for name in ("store", "changesets", "move.opl"))
    diff.write_text("n1 v2 c5 t2020-01-02T00:00:00Z x8.5 y50.5\n")

    def side(name: str, spacing: int) -> Side:
        base, index = context.scratch / f"route-{spacing}.opl", context.cluster.new_index_name()
        write_route(base, spacing)
        target = ["--url", context.cluster.url, "--index", index, "--skip-untagged"]

        def prepare() -> None:
            execute([context.osmdex, "import", base, "--store", store, *target])

        def clean_up() -> None:
            for folder in (store, files):
                shutil.rmtree(folder, ignore_errors=True)
            context.cluster.remove(index)

        options = ["--memory", "64MB", "--changesets", str(files), "--osm-api", "none"]
        command: Command = [context.osmdex, "update", "--store", store, diff, *options]
        return Side(
            name, command, lambda: len(json.loads((files / "5.json").read_text())["elements"]), prepare, clean_up
        )

    yield Comparison(
        f"Moving one node of a route with {ROUTE_NODES:,} nodes, with an index and changesets",
        [Pair(side("each node in a block of its own", SCATTERED), side("nodes next to each other", 1))],
    )
