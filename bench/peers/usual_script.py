"""What people write without osmdex: osmium export, Shapely, parallel_bulk and dynamic templates.

Usage: usual_script FILE URL INDEX
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from opensearchpy import OpenSearch, helpers
from shapely.geometry import shape

from bench.cluster import TYPES
from bench.peers.osmium import export_command

KM_PER_DEGREE = 111.195

MAPPINGS = {
    "date_detection": False,
    "dynamic_templates": [
        {
            "names": {
                "path_match": "tags.name*",
                "mapping": {"type": "keyword", "fields": {"analyzed": {"type": "text"}}},
            }
        },
        {"tags": {"path_match": "tags.*", "mapping": {"type": "keyword"}}},
    ],
    "properties": {
        "centroid": {"type": "geo_point"},
        "shape": {"type": "geo_shape"},
        "lengthKm": {"type": "double"},
        "areaKm2": {"type": "double"},
        "tags": {"type": "object"},
    },
}


def actions(path: Path, index: str) -> Iterator[dict[str, object]]:
    with subprocess.Popen(export_command(path), stdout=subprocess.PIPE) as osmium:
        for line in osmium.stdout or ():
            feature = json.loads(line.lstrip(b"\x1e"))
            tags, geometry = feature["properties"], feature["geometry"]
            kind, osm_id = tags.pop("@type"), tags.pop("@id")
            document = {"shape": geometry, "tags": tags}
            if kind == "node":
                document["centroid"] = geometry["coordinates"]
            else:
                figure = shape(geometry)
                document["centroid"] = figure.centroid.coords[0]
                document["lengthKm"] = figure.length * KM_PER_DEGREE
                document["areaKm2"] = figure.area * KM_PER_DEGREE**2
            yield {"_index": f"{index}-{kind}", "_id": osm_id, "_source": document}
    if osmium.returncode != 0:
        sys.exit("osmium export failed")


def main(path: str, url: str, index: str) -> None:
    client = OpenSearch(url, timeout=300)
    for kind in TYPES:
        client.indices.create(
            index=f"{index}-{kind}", body={"settings": {"number_of_replicas": 0}, "mappings": MAPPINGS}
        )
    # Rejected documents do not stop it; they show in the benchmark's count.
    for _ in helpers.parallel_bulk(
        client, actions(Path(path), index), thread_count=3, chunk_size=5000, raise_on_error=False
    ):
        pass
    client.indices.refresh(index=f"{index}-*")


if __name__ == "__main__":
    main(*sys.argv[1:])
