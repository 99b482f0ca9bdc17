"""The server's own speed: posts ready-made bulk bodies into indices that exist, then refreshes them.

Usage: replay FOLDER URL INDEX
"""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

CONNECTIONS = 3


def main(folder: str, url: str, index: str) -> None:
    server = urlsplit(url)
    thread = threading.local()

    def post(path: str, body: bytes | None = None) -> bytes:
        if not hasattr(thread, "connection"):
            thread.connection = (HTTPSConnection if server.scheme == "https" else HTTPConnection)(server.netloc)
        connection: HTTPConnection = thread.connection
        connection.request("POST", server.path + path, body, {"Content-Type": "application/x-ndjson"})
        reply = connection.getresponse()
        text = reply.read()
        if reply.status != 200:
            sys.exit(f"{path}: HTTP {reply.status}: {text[:500]!r}")
        return text

    def send(file: Path) -> None:
        reply = json.loads(post("/_bulk?filter_path=items.*.error", file.read_bytes()))
        # A refused shape shows in the count, but work that the server put off would make the time meaningless.
        for item in reply.get("items", ()):
            if not item["index"]["error"]["type"].endswith("parsing_exception"):
                sys.exit(f"{file.name}: {item}")

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(send, sorted(Path(folder).iterdir())))
    post(f"/{index}-*/_refresh")


if __name__ == "__main__":
    main(*sys.argv[1:])
