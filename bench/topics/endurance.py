"""One follower's peak memory over 5,000 diffs against that over 500, with an index and changeset files."""

import gzip
import json
import random
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bench.context import Context, execute
from bench.measure import Comparison, Pair, Side

NODES, EDITS_PER_DIFF, DIFFS_AT_ONCE = 5000, 20, 10


def moment(sequence: int) -> str:
    """Six hours apart, so that history is pruned early on and the store, whose pages count as memory, stops growing."""
    return (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=6 * sequence)).strftime("%Y-%m-%dT%H:%M:%SZ")


def feed_file(feed: Path, sequence: int, suffix: str) -> Path:
    return feed / f"000/{sequence // 1000:03}/{sequence % 1000:03}{suffix}"


def write_feed(feed: Path, diffs: int) -> Path:
    """Streets of five nodes, some of which each diff moves and retags in a changeset of its own. Returns the base."""
    chance = random.Random(1)
    versions = [0] * (NODES + 1)

    def node(number: int, sequence: int) -> str:
        versions[number] += 1
        return (
            f'<node id="{number}" version="{versions[number]}" timestamp="{moment(sequence)}" '
            f'changeset="{sequence + 1}" uid="1" user="mapper{sequence}" '
            f'lon="{7 + number / 1e4:.7f}" lat="{43 + chance.random() / 1e3:.7f}">'
            f'<tag k="ref" v="{chance.getrandbits(32)}"/></node>'
        )

    base = feed.with_name("endurance.osm")
    ways = (
        f'<way id="{first}" version="1" timestamp="{moment(0)}" changeset="1">'
        + "".join(f'<nd ref="{first + i}"/>' for i in range(5))
        + '<tag k="highway" v="path"/></way>'
        for first in range(1, NODES, 5)
    )
    base.write_text(f'<osm version="0.6">{"".join(node(n, 0) for n in range(1, NODES + 1))}{"".join(ways)}</osm>')
    for sequence in range(diffs + 1):
        state = feed_file(feed, sequence, ".state.txt")
        state.parent.mkdir(parents=True, exist_ok=True)
        state.write_text(f"sequenceNumber={sequence}\ntimestamp={moment(sequence)}\n")
        edited = chance.sample(range(1, NODES + 1), EDITS_PER_DIFF if sequence else 0)
        edits = "".join(node(n, sequence) for n in edited)
        change = f'<osmChange version="0.6"><modify>{edits}</modify></osmChange>'
        feed_file(feed, sequence, ".osc.gz").write_bytes(gzip.compress(change.encode()))
    return base


def follow(osmdex: str, store: Path, feed: Path, diffs: int) -> int:
    """Announces a few diffs at a time to one follower, and stops it after the last. Returns its exit status."""

    def announce(sequence: int) -> None:
        Path(shutil.copy(feed_file(feed, sequence, ".state.txt"), feed / "next")).replace(feed / "state.txt")

    def has_reached(sequence: int) -> bool:
        status = json.loads(execute([osmdex, "status", "--store", store, "--json"]))
        return status["sequence"] == sequence and not any(cursor["behind"] for cursor in status["cursors"].values())

    announce(0)
    source = ["--source", str(feed), "--after-sequence", "0", "--follow", "--interval", "20ms"]
    publish = ["--changesets", str(store / "changesets"), "--osm-api", "none"]
    with subprocess.Popen([osmdex, "update", "--store", str(store), *source, *publish]) as follower:
        try:
            for sequence in range(DIFFS_AT_ONCE, diffs + 1, DIFFS_AT_ONCE):
                announce(sequence)
                while follower.poll() is None and not has_reached(sequence):
                    time.sleep(0.05)
        finally:
            follower.terminate()
        return follower.wait()


def follower_side(context: Context, base: Path, feed: Path, diffs: int) -> Side:
    store = context.scratch / "store"
    index = f"bench-{secrets.token_hex(6)}"

    def prepare() -> None:
        execute([context.osmdex, "import", base, "--store", store, "--url", context.cluster.url, "--index", index])

    def clean_up() -> None:
        shutil.rmtree(store, ignore_errors=True)
        context.cluster.remove(index)

    command = [sys.executable, "-B", "-m", __name__, *map(str, (context.osmdex, store, feed, diffs))]
    return Side(f"{diffs:,} diffs", command, lambda: context.cluster.count(index), prepare, clean_up)


def comparisons(context: Context) -> Iterator[Comparison]:
    feed = context.scratch / "endurance"
    base = write_feed(feed, 5000)
    long, short = (follower_side(context, base, feed, diffs) for diffs in (5000, 500))
    yield Comparison(
        f"`update --follow` with an index and changeset files, {DIFFS_AT_ONCE} diffs at a time",
        [Pair(long, short, max_memory=1.2)],
    )


if __name__ == "__main__":
    sys.exit(follow(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4])))
