"""The few calls that prepare, count and remove a benchmark's indices."""

import json
import secrets
import urllib.request
from typing import Any

TYPES = ("node", "way", "relation")


class Cluster:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")

    def request(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"}, method=method)
        with urllib.request.urlopen(request, timeout=300) as reply:
            return json.load(reply)

    def describe(self) -> str:
        version = self.request("GET", "/")["version"]
        return f"{version.get('distribution', 'elasticsearch')} {version['number']}"

    def count(self, name: str) -> int:
        return sum(self.request("GET", f"/{name}-{kind}/_count")["count"] for kind in TYPES)

    def disk_bytes(self, name: str) -> int:
        return int(self.request("GET", f"/{name}/_stats/store")["_all"]["primaries"]["store"]["size_in_bytes"])

    @staticmethod
    def new_index_name() -> str:
        """One that nobody else has, since all that begins with it gets deleted."""
        return f"bench-{secrets.token_hex(6)}"

    def remove(self, name: str) -> None:
        """Deletes by full name, since a server may refuse to delete by wildcard."""
        for index in self.request("GET", f"/{name}-*/_alias?expand_wildcards=all"):
            self.request("DELETE", f"/{index}")
