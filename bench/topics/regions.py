"""Changing one source of a live store and index, against importing afresh."""

import json
import random
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.context import Command, Context, execute
from bench.measure import Comparison, Pair, Side

CHANGED_SHARE = 0.01


def with_changes(context: Context, source: Path) -> Path:
    """A copy in which one object in a hundred has a new version: a node is moved, and any other gains a tag."""
    chance = random.Random(1)
    plain, edited, result = (context.scratch / name for name in ("plain.opl", "edited.opl", "newer.osm.pbf"))
    execute(["osmium", "cat", source, "--overwrite", "-o", plain])
    with plain.open() as lines, edited.open("w") as out:
        for line in lines:
            out.write(changed(line) if chance.random() < CHANGED_SHARE else line)
    execute(["osmium", "cat", edited, "--overwrite", "-o", result])
    plain.unlink()
    edited.unlink()
    return result


def changed(line: str) -> str:
    line = re.sub(r" v(\d+)", lambda found: f" v{int(found[1]) + 1}", line, count=1)
    if line.startswith("n"):
        return re.sub(r" y(\S+)", lambda found: f" y{float(found[1]) + 1e-5:.7f}", line)
    return line.replace(" T", " Tchecked=yes,", 1).replace("=yes, ", "=yes ", 1)


def comparisons(context: Context) -> Iterator[Comparison]:
    store = context.scratch / "regions-store"
    index = context.cluster.new_index_name()
    target: Command = ["--store", store, "--url", context.cluster.url, "--index", index]

    def objects() -> int:
        return sum(json.loads(execute([context.osmdex, "status", *target, "--json"]))["objects"].values())

    def side(name: str, start: Path | None, arguments: Command) -> Side:
        def prepare() -> None:
            if start:
                execute([context.osmdex, "import", start, *target, "--no-places"])

        def clean_up() -> None:
            shutil.rmtree(store, ignore_errors=True)
            context.cluster.remove(index)

        return Side(name, [context.osmdex, *arguments, *target], objects, prepare, clean_up)

    mix = context.extracts()
    newer = with_changes(context, mix.path)
    refresh = side("update NEWER.osm.pbf", mix.path, ["update", newer])
    replace = side("import --replace", mix.path, ["import", newer, "--replace"])
    title = f"Refreshing {mix.name}, with {CHANGED_SHARE:.0%} of the objects changed"
    yield Comparison(title, [Pair(refresh, replace, max_time=1 / 10)], most_runs=1)

    if not context.input:
        names = [file.name.removesuffix(".osm.pbf") for file in sorted(context.data.glob("extracts/*.osm.pbf"))]
        others = context.extracts(*(name for name in names if name != "malta")).path
        malta = context.extracts("malta").path
        add = side("import --add, to the other extracts", others, ["import", malta, "--add"])
        alone = side("import, alone", None, ["import", malta, "--no-places"])
        yield Comparison("Adding Malta", [Pair(add, alone, max_time=2)], most_runs=1)
