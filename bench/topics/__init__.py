"""One module per topic. To add one, write a function that yields comparisons, and list it here."""

from collections.abc import Callable, Iterator

from bench.context import Context
from bench.measure import Comparison
from bench.topics import (
    endurance,
    exporting,
    history,
    importing,
    places,
    planet,
    postgis,
    publishing,
    querying,
    reading,
    regions,
    scaling,
    storing,
    updating,
)

TOPICS: dict[str, Callable[[Context], Iterator[Comparison]]] = {
    "import": importing.comparisons,
    "export": exporting.comparisons,
    "shapes": exporting.shapes,
    "store": storing.comparisons,
    "update": updating.comparisons,
    "update-scaling": updating.scaling,
    "regions": regions.comparisons,
    "planet": planet.comparisons,
    "scattered": reading.scattered_route,
    "decoding": reading.decoding,
    "endurance": endurance.comparisons,
    "changesets": publishing.comparisons,
    "query": querying.comparisons,
    "local-query": postgis.local_queries,
    "places": places.comparisons,
    "script": postgis.scripting,
    "filter": querying.filtering,
    "history": history.comparisons,
    "10x": scaling.tenfold,
    "10x-import": scaling.tenfold_import,
    "100x": scaling.hundredfold,
}
