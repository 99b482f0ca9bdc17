"""What every topic needs: the program, the inputs and a server."""

import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.cluster import Cluster

ROOT = Path(__file__).resolve().parent.parent

Command = Sequence[str | Path]


class BenchError(Exception):
    """A failure that one message explains."""


def execute(command: Command, stdout: int = subprocess.PIPE) -> str:
    """Returns the command's standard output. Its messages are shown only if it fails."""
    result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        raise BenchError(f"{shlex.join(map(str, command))} ended with {result.returncode}:\n{result.stderr[-4000:]}")
    return result.stdout or ""


def peer(name: str, *arguments: str | Path) -> Command:
    """The command that runs a module of bench/peers."""
    return [sys.executable, "-B", "-m", f"bench.peers.{name}", *arguments]


@dataclass(frozen=True)
class Input:
    name: str
    path: Path


@dataclass
class Context:
    osmdex: Path
    data: Path
    scratch: Path
    input: Path | None
    url: str | None

    @cached_property
    def cluster(self) -> Cluster:
        """Started on first use, since some topics need no server."""
        if self.url:
            return Cluster(self.url)
        execute([ROOT / "scripts/services", "start", "opensearch"])
        return Cluster(execute([ROOT / "scripts/services", "url", "opensearch"]).strip())

    def extracts(self, *names: str) -> Input:
        """The named extracts as one file, or without names "the mix" of them all."""
        if self.input:
            return Input(self.input.name, self.input)
        folder = self.data / "extracts"
        files = [folder / f"{name}.osm.pbf" for name in names] or sorted(folder.glob("*.osm.pbf"))
        if missing := [file for file in files or [folder / "*.osm.pbf"] if not file.is_file()]:
            raise BenchError(f"there is no {missing[0]}: give a folder with --data, or one file with --input")
        path = self.scratch / f"{'-'.join(names) or 'mix'}.osm.pbf"
        if not path.exists():
            # Extracts of different dates can hold two versions of an object; time-filter keeps the later.
            merged = self.scratch / "merged.osh.pbf"
            execute(["osmium", "merge", *files, "--overwrite", "-o", merged])
            execute(["osmium", "time-filter", merged, "-o", path])
        return Input(" + ".join(name.title() for name in names) or f"the mix of {len(files)} extracts", path)
