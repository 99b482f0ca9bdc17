"""One diff on a store whose ids are interleaved as the planet's are, and on one ten times as large."""

import os
from collections.abc import Iterator

from bench.context import Command, Context, execute
from bench.measure import Comparison, Pair, Side
from bench.topics.publishing import changesets_in, clear, cut_minute, edits_between, history_file
from bench.topics.scaling import tiled

COPIES = 10
IDS_IN_A_RUN = 8
MEMORY_MIB, HEAP_MIB = 256, 256 + 64


def comparisons(context: Context) -> Iterator[Comparison]:
    """The limit is on the data segment, which is the heap and the threads' stacks."""
    cut, edits = cut_minute(context, edits_between(history_file(context)))
    plain_diff, store, out = (context.scratch / name for name in ("minute.osc", "planet-store", "changesets"))
    execute(["osmium", "sort", cut / "feed/000/000/001.osc.gz", "--overwrite", "-o", plain_diff])

    def side(copies: int) -> Side:
        base, diff = (tiled(context, file, copies, IDS_IN_A_RUN) for file in (cut / "base.osm.pbf", plain_diff))
        index = context.cluster.new_index_name()

        def prepare() -> None:
            target = ["--url", context.cluster.url, "--index", index, "--skip-untagged"]
            execute([context.osmdex, "import", base, "--store", store, *target])
            os.sync()

        def clean_up() -> None:
            clear(store, out)
            context.cluster.remove(index)

        update: Command = [context.osmdex, "update", diff, "--store", store, "--memory", f"{MEMORY_MIB}MB"]
        command: Command = ["prlimit", f"--data={HEAP_MIB << 20}", *update, "--osm-api", "none", "--changesets", out]
        return Side(f"{copies} copies of Andorra", command, lambda: changesets_in(out), prepare, clean_up)

    yield Comparison(
        f"A diff of {edits:,} edits on a planet-like store, with an index and changesets, in {HEAP_MIB} MiB of heap",
        [Pair(side(10 * COPIES), side(COPIES), max_time=1.3)],
        most_runs=3,
    )
