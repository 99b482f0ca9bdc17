"""`osmdex query` against curl with the same requests, and `export --filter` against osmium's two steps."""

import json
import shlex
from collections.abc import Iterator

from bench.context import Command, Context, execute
from bench.measure import Comparison, Pair, Side
from bench.peers.osmium import export_command
from bench.topics.exporting import side as export_side

REPEATS = 200
HITS_PER_PAGE = 2000
CURL = ["curl", "--silent", "--fail", "--header", "Content-Type: application/json"]
# As osmdex does, curl asks only for the parts of a reply that it needs.
PARTS = "filter_path=_scroll_id,timed_out,_shards,hits.total,hits.hits._index,hits.hits._id,hits.hits._source"

# One process fetches all pages but the first, over one connection. A scroll keeps its id.
SCROLL = """
set -e
"$@" --data "$body" "$first" > "$page"
cat "$page"
id=$(head -c 2000 "$page" | cut -d '"' -f 4)
set -f
"$@" --data '{"scroll":"1m","scroll_id":"'"$id"'"}' $rest
"$@" --request DELETE --data '{"scroll_id":"'"$id"'"}' "$end"
"""


def query_side(name: str, command: Command, mark: str, repeats: int = 1) -> Side:
    """`mark` occurs once in the output for each hit."""
    loop = ["sh", "-ec", f'for _ in $(seq {repeats}); do "$@"; done', "sh", *command]
    return Side(name, loop, lambda: execute(command).count(mark))


def comparisons(context: Context) -> Iterator[Comparison]:
    source = context.extracts("liechtenstein", "helsinki", "malta")
    cluster = context.cluster
    index = context.cluster.new_index_name()
    target = ["--url", cluster.url, "--index", index]
    search = f"{cluster.url}/{index}/_search?{PARTS}"
    query: Command = [context.osmdex, "query", *target, "--format", "geojson"]
    try:
        execute([context.osmdex, "import", source.path, *target, "--skip-untagged"])

        cafe = cluster.request("GET", f"/{index}/_search?q=tags.amenity:cafe")["hits"]["hits"][0]
        lon, lat = cafe["_source"]["centroid"]
        small: Command = [*query, "--filter", "amenity=cafe", f"--near={lon},{lat}", "--radius", "300m"]
        request = execute([*small, "--explain"])
        ours = query_side("osmdex query", small, '"Feature"', REPEATS)
        curl = query_side("curl", [*CURL, "--data", request, search], '"_id"', REPEATS)
        title = f"{REPEATS} queries for cafés within 300 m, in {cluster.describe()}"
        yield Comparison(title, [Pair(ours, curl, max_time=1.5)])

        hits = cluster.count(index)
        variables = {
            "body": json.dumps({"size": HITS_PER_PAGE, "sort": ["_doc"]}),
            "first": f"{search}&scroll=1m",
            "rest": " ".join([f"{cluster.url}/_search/scroll?{PARTS}"] * max(1, (hits - 1) // HITS_PER_PAGE)),
            "end": f"{cluster.url}/_search/scroll",
            "page": str(context.scratch / "page.json"),
        }
        script = "".join(f"{name}={shlex.quote(value)}\n" for name, value in variables.items()) + SCROLL
        ours = query_side("osmdex query --limit 0", [*query, "--limit", "0"], '"Feature"')
        curl = query_side("curl, scrolling", ["sh", "-c", script, "sh", *CURL], '"_id"')
        yield Comparison(f"Streaming the tagged objects of {source.name}", [Pair(ours, curl, max_time=1.2)])
    finally:
        cluster.remove(index)


def filtering(context: Context) -> Iterator[Comparison]:
    """osmium's export also writes the members that tags-filter kept, if they have tags; --remove-tags prevents that."""
    source = context.extracts()
    kept = context.scratch / "filtered.osm.pbf"
    for ours_filter, their_filter in (("amenity=cafe", "amenity=cafe"), ("highway=* and type:way", "w/highway")):
        steps: list[Command] = [
            ["osmium", "tags-filter", source.path, their_filter, "--remove-tags", "--overwrite", "-o", kept],
            [part for part in export_command(kept) if part != "--keep-untagged"],
        ]
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        osmium = export_side("osmium tags-filter, then export", ["sh", "-c", script])
        export: Command = [context.osmdex, "export", source.path, "--format", "geojsonseq", "--filter", ours_filter]
        pair = Pair(export_side("osmdex export --filter", export), osmium, max_time=1 / 2)
        yield Comparison(f"`{ours_filter}` from {source.name}", [pair])
