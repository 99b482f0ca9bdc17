"""Writing Andorra's changesets to a folder against `osmium cat`: two years of them, and a planet minute's worth."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.context import BenchError, Command, Context, execute
from bench.measure import Comparison, Pair, Side

START, END = "2015-01-01", "2017-01-01"
EDITS_IN_A_MINUTE = 5000


def edits_between(history: Path) -> list[tuple[str, int]]:
    """The time and changeset of each edit from START to END, by time."""
    lines = execute(["osmium", "cat", history, "-f", "opl,add_metadata=changeset+timestamp"]).split("\n")[:-1]
    edits = ((fields[3][1:], int(fields[2][1:])) for fields in (line.split(" ", 4) for line in lines))
    return sorted(edit for edit in edits if START < edit[0] < END)


def clear(*paths: Path) -> None:
    """Also syncs, or osmdex's own sync would wait for what others have written."""
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
    os.sync()


def changesets_in(folder: Path) -> int:
    return len(list(folder.glob("*.json")))


def megabytes_in(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e6


def throughput(context: Context, history: Path, base: Path, ids: set[int]) -> Comparison:
    """osmium gets copies of the base until it writes nearly as much, so that the times compare as rates."""
    store, out, xml = context.scratch / "history-store", context.scratch / "changesets", context.scratch / "copies.osm"
    execute([context.osmdex, "import", history, "--store", store, "--no-index"])
    backfill: Command = [context.osmdex, "changeset", *map(str, ids), "--store", store]
    backfill = [*backfill, "--osm-api", "none", "--changesets", out]
    execute(backfill)
    execute(["osmium", "cat", base, "-o", xml])
    ours, one_copy = megabytes_in(out), xml.stat().st_size / 1e6
    copies = int(ours / one_copy)

    def tidy() -> None:
        clear(out, xml)

    convert: Command = ["osmium", "cat", *[base] * copies, "-o", xml]
    return Comparison(
        f"Backfilling Andorra's {len(ids):,} changesets of 2015 and 2016",
        [
            Pair(
                Side(f"osmdex changeset, {ours:.0f} MB", backfill, lambda: changesets_in(out), tidy, tidy),
                Side(f"osmium cat to XML, {copies * one_copy:.0f} MB", convert, lambda: 0, tidy, tidy),
                max_time=1 / 2,
            )
        ],
    )


def one_diff(context: Context, cut: Path, edits: int) -> Comparison:
    store, out, opl = context.scratch / "minute-store", context.scratch / "changesets", context.scratch / "diff.opl"

    def prepare() -> None:
        execute([context.osmdex, "import", cut / "base.osm.pbf", "--store", store, "--no-index"])
        os.sync()

    def tidy() -> None:
        clear(store, out, opl)

    update: Command = [context.osmdex, "update", "--store", store, "--source", cut / "feed"]
    update = [*update, "--osm-api", "none", "--changesets", out]
    convert: Command = ["osmium", "cat", cut / "feed/000/000/001.osc.gz", "-o", opl]
    return Comparison(
        f"Applying one diff of {edits:,} edits and writing its changesets",
        [
            Pair(
                Side("osmdex update --changesets", update, lambda: changesets_in(out), prepare, tidy),
                Side("osmium cat to OPL", convert, lambda: 0, tidy, tidy),
                max_time=10,
            )
        ],
    )


def history_file(context: Context) -> Path:
    history, cutter = context.data / "history/andorra.osh.pbf", context.data / "../tools/cut-history"
    if missing := [file for file in (history, cutter) if not file.is_file()]:
        raise BenchError(f"there is no {missing[0]}: give a folder with --data")
    return history


def cut_minute(context: Context, edits: list[tuple[str, int]]) -> tuple[Path, int]:
    """A folder with the base at START and a feed of one diff, and how many edits that has."""
    minute_end, cut = edits[EDITS_IN_A_MINUTE - 1][0], context.scratch / "minute"
    if not cut.exists():
        cutter: Command = [sys.executable, context.data / "../tools/cut-history", history_file(context)]
        execute([*cutter, START, minute_end.removesuffix("Z"), cut, "--days", "1000"])
    return cut, sum(time <= minute_end for time, _ in edits)


def comparisons(context: Context) -> Iterator[Comparison]:
    history = history_file(context)
    edits = edits_between(history)
    cut, count = cut_minute(context, edits)
    yield throughput(context, history, cut / "base.osm.pbf", {changeset for _, changeset in edits})
    yield one_diff(context, cut, count)
