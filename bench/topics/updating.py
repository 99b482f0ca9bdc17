"""Catching up Andorra's weekly diffs of 2015 and 2016, against `osm2pgsql --slim --append`, and on a larger store."""

import shlex
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.context import Command, Context, execute
from bench.measure import Comparison, Pair, Side
from bench.postgres import Postgres, osm2pgsql_name, private_postgres
from bench.topics.publishing import history_file
from bench.topics.storing import stored_objects

START, END = "2015-01-01", "2017-01-01"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@dataclass(frozen=True)
class Feed:
    base: Path
    folder: Path
    url: str

    @property
    def diffs(self) -> list[Path]:
        """Without sequence 0, which is the base."""
        return sorted(self.folder.rglob("*.osc.gz"))[1:]

    def announce(self, diff: Path) -> Command:
        return ["cp", diff.with_name(diff.name.replace(".osc.gz", ".state.txt")), self.folder / "state.txt"]


@contextmanager
def served_feed(context: Context) -> Iterator[Feed]:
    history, cutter = history_file(context), context.data / "../tools/cut-history"
    cut = context.scratch / "andorra"
    execute([sys.executable, cutter, history, START, END, cut, "--days", "7"])
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(cut / "feed"))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Feed(cut / "base.osm.pbf", cut / "feed", f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


def in_turn(commands: Iterable[Command]) -> Command:
    return ["sh", "-ec", "\n".join(shlex.join(map(str, command)) for command in commands)]


def our_side(context: Context, name: str, feed: Feed, base: Path, *, per_diff: bool, indexed: bool) -> Side:
    store = context.scratch / "store"
    index = context.cluster.new_index_name()
    target = ["--url", context.cluster.url, "--index", index] if indexed else ["--no-index"]
    update: Command = [context.osmdex, "update", "--store", store, "--source", feed.url]
    stops = feed.diffs if per_diff else feed.diffs[-1:]

    def prepare() -> None:
        execute([context.osmdex, "import", base, "--store", store, *target])

    def count() -> int:
        if not indexed:
            return stored_objects(context, store)
        context.cluster.request("POST", f"/{index}/_refresh")
        return context.cluster.count(index)

    def clean_up() -> None:
        shutil.rmtree(store, ignore_errors=True)
        if indexed:
            context.cluster.remove(index)

    return Side(
        name, in_turn(step for diff in stops for step in (feed.announce(diff), update)), count, prepare, clean_up
    )


def peer_side(context: Context, feed: Feed, postgres: Postgres, *, per_diff: bool) -> Side:
    # osm2pgsql takes only one version of an object per diff. Merging and dropping the others is not counted against it.
    batches = [[diff] for diff in feed.diffs] if per_diff else [feed.diffs]
    diffs = [context.scratch / f"simplified-{len(batch)}-{batch[0].name}" for batch in batches]
    for batch, simplified in zip(batches, diffs, strict=True):
        execute(["osmium", "merge-changes", "--simplify", *batch, "--overwrite", "-o", simplified])

    def prepare() -> None:
        postgres.create()
        execute(postgres.osm2pgsql(feed.base))

    command = in_turn(postgres.osm2pgsql("--append", diff) for diff in diffs)
    name = f"{osm2pgsql_name()} --append, {'once per diff' if per_diff else 'one merged diff'}"
    return Side(name, command, postgres.objects, prepare, postgres.drop)


def enlarged(context: Context, base: Path) -> Path:
    """The base amid the other extracts. Today's Andorra stays out: its versions would make the diffs old news."""
    others = [file for file in sorted(context.data.glob("extracts/*.osm.pbf")) if file.name != "andorra.osm.pbf"]
    merged, path = context.scratch / "enlarged.osh.pbf", context.scratch / "enlarged.osm.pbf"
    execute(["osmium", "merge", base, *others, "--overwrite", "-o", merged])
    place = ("sequence_number=0", f"timestamp={START}T00:00:00Z")
    headers = [f"--output-header=osmosis_replication_{field}" for field in place]
    execute(["osmium", "time-filter", merged, "--overwrite", "-o", path, *headers])
    return path


def comparisons(context: Context) -> Iterator[Comparison]:
    with served_feed(context) as feed, private_postgres() as postgres:
        peer_at_once = peer_side(context, feed, postgres, per_diff=False)
        peer_each = peer_side(context, feed, postgres, per_diff=True)
        at_once = our_side(context, "osmdex update", feed, feed.base, per_diff=False, indexed=True)
        each = our_side(context, "osmdex update, once per diff", feed, feed.base, per_diff=True, indexed=True)
        yield Comparison(
            f"Catching up {len(feed.diffs)} weekly diffs of Andorra, with {context.cluster.describe()}",
            [Pair(at_once, peer_at_once, max_time=1 / 10), Pair(each, peer_each, max_time=1 / 3)],
        )


def scaling(context: Context) -> Iterator[Comparison]:
    """Without an index, whose fixed costs would hide a slower store."""
    with served_feed(context) as feed:
        base = enlarged(context, feed.base)
        name = f"amid {base.stat().st_size / feed.base.stat().st_size:.0f} times the data"
        large = our_side(context, name, feed, base, per_diff=True, indexed=False)
        small = our_side(context, "Andorra alone", feed, feed.base, per_diff=True, indexed=False)
        yield Comparison(
            f"{len(feed.diffs)} weekly diffs of Andorra, a run each, on a small and a large store with no index",
            [Pair(large, small, max_time=1.5)],
        )
