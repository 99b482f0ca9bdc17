"""`osmdex export` against `osmium export`. Both write to /dev/null, so that the disk plays no part."""

import subprocess
from collections.abc import Iterator

from bench.context import ROOT, BenchError, Command, Context, execute
from bench.measure import Comparison, Pair, Side
from bench.peers.osmium import export_command


def count_lines(command: Command) -> int:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        lines = sum(1 for _ in process.stdout or ())
    if process.returncode != 0:
        raise BenchError(f"{command[0]} ended with {process.returncode} while its output was counted")
    return lines


def side(name: str, command: Command, lines_per_document: int = 1) -> Side:
    return Side(name, command, lambda: count_lines(command) // lines_per_document)


def comparisons(context: Context) -> Iterator[Comparison]:
    source = context.extracts()
    version = execute(["osmium", "--version"]).splitlines()[0].split()[-1]
    osmium = side(f"osmium export {version}", export_command(source.path))
    ours = [
        side(f"osmdex export --format {name}", [context.osmdex, "export", source.path, "--format", name], lines)
        for name, lines in (("geojsonseq", 1), ("bulk", 2))
    ]
    yield Comparison(f"Export of {source.name}", [Pair(each, osmium, max_time=1 / 3, max_memory=1.5) for each in ours])


def shapes(context: Context) -> Iterator[Comparison]:
    """Other sizes, formats and kinds of data than the mix."""
    city, mix = context.extracts("malta").path, context.extracts().path
    huge = context.data / "as-saved/josm-huge-multipolygon.osm.gz"
    execute(["osmium", "sort", huge, "--overwrite", "-o", context.scratch / "sorted.osm.pbf"])
    recipes: dict[str, Command] = {
        "tiny.osm": ["sort", ROOT / "examples/town.osm"],
        "city.osm.pbf": ["cat", city],
        "city.osm": ["cat", city],
        "city.osm.gz": ["cat", city],
        "city.osm.bz2": ["cat", city],
        "city.opl": ["cat", city],
        "huge-multipolygon.osm.pbf": ["renumber", context.scratch / "sorted.osm.pbf"],
        "routes.osm.pbf": ["tags-filter", mix, "r/type=route"],
        "tag-heavy.osm.pbf": ["tags-filter", mix, "nw/name"],
    }
    pairs = []
    for name, recipe in recipes.items():
        path = context.scratch / name
        execute(["osmium", *recipe, "--overwrite", "-o", path])
        ours = side(f"osmdex, {name}", [context.osmdex, "export", path, "--format", "geojsonseq"])
        pairs.append(Pair(ours, side(f"osmium, {name}", export_command(path))))
    yield Comparison("Export of other inputs", pairs)
