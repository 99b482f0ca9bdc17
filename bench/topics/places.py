"""What places add to an import, and what `serve` adds to the cluster's own time."""

import json
import random
import socket
import subprocess
import threading
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bench.context import Command, Context, execute
from bench.measure import Comparison, Pair, Side

SEARCHES = 1000


@contextmanager
def serving(context: Context, cluster_url: str, index: str) -> Iterator[str]:
    command = [str(context.osmdex), "serve", "--url", cluster_url, "--index", index, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            yield server.stderr.readline().split()[-1]
        finally:
            server.terminate()


@contextmanager
def recording(cluster_url: str, searches: list[tuple[str, str]]) -> Iterator[str]:
    """A proxy that notes the path and the body of each search."""

    class Relay(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if body:
                searches.append((self.path, body.decode()))
            request = urllib.request.Request(
                cluster_url + self.path, body or None, {"Content-Type": "application/json"}
            )
            with urllib.request.urlopen(request) as reply:
                self.send_response(reply.status)
                self.end_headers()
                self.wfile.write(reply.read())
            self.connection.shutdown(socket.SHUT_WR)

        def do_POST(self) -> None:
            self.do_GET()

        def log_message(self, *_: object, **__: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def typed_texts(context: Context, index: str) -> list[str]:
    """Names from the data; every second one is unfinished."""
    query: Command = [context.osmdex, "query", "--url", context.cluster.url, "--index", index, "--filter", "name=*"]
    rows = execute([*query, "--limit", "0", "--columns", "name", "--format", "geojsonl"]).splitlines()
    names = sorted({json.loads(row)["properties"]["name"] for row in rows})
    chosen = random.Random(1).choices([name for name in names if len(name) > 4], k=SEARCHES)
    return [name[: -2 if number % 2 else None] for number, name in enumerate(chosen)]


def curl_side(context: Context, name: str, requests: list[tuple[str, str]]) -> Side:
    """One curl sends all the requests, one after the other over one connection."""
    config = context.scratch / f"{len(requests)}-{name.split()[0]}.curl"
    entries = []
    for url, body in requests:
        data = f'header = "Content-Type: application/json"\ndata = {json.dumps(body, ensure_ascii=False)}\n'
        entries.append(f'url = "{url}"\nfail\n' + (data if body else ""))
    config.write_text("next\n".join(entries))
    return Side(name, ["curl", "--silent", "--fail-early", "--config", config], lambda: SEARCHES)


def comparisons(context: Context) -> Iterator[Comparison]:
    source = context.extracts()
    cluster = context.cluster
    index = cluster.new_index_name()
    load: Command = [context.osmdex, "import", source.path, "--url", cluster.url, "--index", index, "--skip-untagged"]

    def side(name: str, *options: str) -> Side:
        return Side(name, [*load, *options], lambda: cluster.count(index), lambda: None, lambda: cluster.remove(index))

    pair = Pair(side("with places"), side("with --no-places", "--no-places"), max_time=1.4)
    yield Comparison(f"Importing the tagged objects of {source.name}", [pair], most_runs=1)

    try:
        execute([*load, "--filter", "name=* or addr:housenumber=*"])
        paths = [f"/api?limit=5&q={urllib.parse.quote(text)}" for text in typed_texts(context, index)]
        searches: list[tuple[str, str]] = []
        with recording(cluster.url, searches) as proxy, serving(context, proxy, index) as url:
            execute(curl_side(context, "recorded", [(url + path, "") for path in paths]).command)
        with serving(context, cluster.url, index) as url:
            ours = curl_side(context, "osmdex serve", [(url + path, "") for path in paths])
            direct = curl_side(
                context, "its requests, sent straight", [(cluster.url + path, body) for path, body in searches]
            )
            yield Comparison(f"{SEARCHES} searches in {source.name}", [Pair(ours, direct, max_time=1.3)])
    finally:
        cluster.remove(index)
