"""`osmdex import` against the usual script, and against the server's own speed. All end with the refresh."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.cluster import TYPES
from bench.context import Command, Context, execute, peer
from bench.measure import Comparison, Pair, Side

BODY_BYTES = 2_000_000
# The replay stands for the best that the server can do, so it gets the settings that suit a load.
LOAD_SETTINGS = {"number_of_replicas": 0, "refresh_interval": "-1", "translog.durability": "async"}


def split_into_bodies(bulk: Path, folder: Path) -> None:
    folder.mkdir()
    with bulk.open("rb") as source:
        number = 0
        while lines := source.readlines(BODY_BYTES):
            # An action and its document stay together.
            if len(lines) % 2:
                lines.append(source.readline())
            (folder / f"{number:06}.ndjson").write_bytes(b"".join(lines))
            number += 1


def comparisons(context: Context) -> Iterator[Comparison]:
    source = context.extracts("liechtenstein", "helsinki", "malta")
    cluster = context.cluster
    index = context.cluster.new_index_name()

    bulk, bodies, mappings = (context.scratch / name for name in ("bulk.ndjson", "bodies", "mappings"))
    mappings.mkdir()
    export: Command = [context.osmdex, "export", source.path, "--format", "bulk", "--index", index]
    execute([*export, "-o", bulk, "--write-mapping", mappings])
    split_into_bodies(bulk, bodies)
    bulk.unlink()

    def create_indices() -> None:
        for kind in TYPES:
            cluster.request("PUT", f"/{index}-{kind}", json.loads((mappings / f"{index}-{kind}.json").read_bytes()))
            cluster.request("PUT", f"/{index}-{kind}/_settings", {"index": LOAD_SETTINGS})

    def side(name: str, command: Command, prepare: Callable[[], None] = lambda: None) -> Side:
        return Side(name, command, lambda: cluster.count(index), prepare, lambda: cluster.remove(index))

    target = ["--url", cluster.url, "--index", index, "--no-places"]  # as the peers make none
    ours = side("osmdex import", [context.osmdex, "import", source.path, *target])
    usual = side("the usual script", peer("usual_script", source.path, cluster.url, index))
    replay = side("replay of ready-made bodies", peer("replay", bodies, cluster.url, index), create_indices)
    yield Comparison(
        f"Import of {source.name} into {cluster.describe()}",
        [Pair(ours, replay, max_time=1.1), Pair(ours, usual, max_time=1 / 5)],
    )
