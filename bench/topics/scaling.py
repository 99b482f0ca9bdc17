"""Ten and a hundred times the mix: the time for each object, and the heap."""

import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.context import ROOT, Command, Context, execute
from bench.measure import Comparison, Pair, Side
from bench.topics.storing import stored_objects

HEAP_BYTES = 4 * 2**30
# A run of ids that is longer than any real id, so that each copy follows the last.
APART = 2**34


def tiled(context: Context, source: Path, copies: int, ids_in_a_run: int = APART) -> Path:
    path = context.scratch / f"{copies}x-{ids_in_a_run}-{source.name}"
    if not path.exists():
        subprocess.run(["cmake", "--build", ROOT / "build", "--target", "osmdex_tile"], capture_output=True, check=True)
        execute([ROOT / "build/osmdex_tile", source, str(copies), str(ids_in_a_run), path])
    return path


def object_count(path: Path) -> int:
    fields = (f"data.count.{kind}" for kind in ("nodes", "ways", "relations"))
    return sum(int(execute(["osmium", "fileinfo", "--extended", "--get", field, path])) for field in fields)


def jobs(context: Context, copies: int, objects: int) -> dict[str, Side]:
    """One copy is tiled too, so that all sizes are packed alike."""
    source = tiled(context, context.extracts().path, copies)
    store = context.scratch / "scaled-store"
    osmdex: Command = [context.osmdex]
    return {
        "export": Side(f"export, {copies}x", [*osmdex, "export", source], lambda: copies * objects),
        "store": Side(
            f"store, {copies}x",
            [*osmdex, "import", source, "--store", store, "--no-index"],
            count=lambda: stored_objects(context, store),
            clean_up=lambda: shutil.rmtree(store, ignore_errors=True),
            disk_bytes=lambda: sum(file.stat().st_size for file in store.iterdir()),
        ),
        "stats": Side(
            f"stats length, {copies}x",
            [*osmdex, "stats", "length", source, "--filter", "highway=* and type:way"],
            lambda: copies * objects,
        ),
    }


def tenfold(context: Context) -> Iterator[Comparison]:
    source = context.extracts()
    objects = object_count(source.path)
    small, large = (jobs(context, copies, objects) for copies in (1, 10))
    yield Comparison(
        f"Ten times {source.name}",
        [Pair(large[name], small[name], max_time=13) for name in small],
        input_bytes=source.path.stat().st_size,
    )


def tenfold_import(context: Context) -> Iterator[Comparison]:
    source = context.extracts()
    cluster = context.cluster
    index = cluster.new_index_name()

    def side(copies: int) -> Side:
        path = tiled(context, source.path, copies)
        return Side(
            f"import --skip-untagged, {copies}x",
            [context.osmdex, "import", path, "--skip-untagged", "--no-places", "--url", cluster.url, "--index", index],
            count=lambda: cluster.count(index),
            clean_up=lambda: cluster.remove(index),
            disk_bytes=lambda: cluster.disk_bytes(index),
        )

    yield Comparison(
        f"Ten times {source.name} into {cluster.describe()}",
        [Pair(side(10), side(1), max_time=13)],
        input_bytes=source.path.stat().st_size,
        most_runs=1,
    )


def hundredfold(context: Context) -> Iterator[Comparison]:
    """The limit is on the data segment: the heap, and not the mapped files, which the kernel may evict."""
    source = context.extracts()
    objects = object_count(source.path)
    small, large = (jobs(context, copies, objects) for copies in (1, 100))

    def capped(side: Side) -> Side:
        return replace(side, command=["prlimit", f"--data={HEAP_BYTES}", *side.command])

    yield Comparison(
        f"A hundred times {source.name}, within {HEAP_BYTES >> 30} GiB of heap",
        [Pair(capped(large[name]), small[name]) for name in small],
        input_bytes=source.path.stat().st_size,
        most_runs=1,
    )
