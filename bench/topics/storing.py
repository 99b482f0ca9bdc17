"""Building a store, against `osm2pgsql --slim`: the time, and the room that all tables take."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.context import Context, execute
from bench.measure import Comparison, Pair, Side
from bench.postgres import osm2pgsql_name, private_postgres


def stored_objects(context: Context, store: Path) -> int:
    return sum(json.loads(execute([context.osmdex, "status", "--store", store, "--json"]))["objects"].values())


def comparisons(context: Context) -> Iterator[Comparison]:
    source = context.extracts()
    store = context.scratch / "store"
    ours = Side(
        "osmdex import --store --no-index",
        [context.osmdex, "import", source.path, "--store", store, "--no-index"],
        count=lambda: stored_objects(context, store),
        clean_up=lambda: shutil.rmtree(store, ignore_errors=True),
        disk_bytes=lambda: sum(file.stat().st_size for file in store.iterdir()),
    )
    with private_postgres() as postgres:
        peer = Side(
            osm2pgsql_name(),
            postgres.osm2pgsql(source.path),
            count=postgres.objects,
            prepare=postgres.create,
            clean_up=postgres.drop,
            disk_bytes=postgres.table_bytes,
        )
        pair = Pair(ours, peer, max_time=1 / 5, max_size=3)
        yield Comparison(f"Store of {source.name}", [pair], input_bytes=source.path.stat().st_size)
