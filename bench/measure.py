"""Runs the sides of a comparison in turn, and takes their time and peak memory."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bench.context import Command, execute


@dataclass(frozen=True)
class Side:
    """Only `command` is timed. `count` says how many documents it made, to show whether the sides did equal work."""

    name: str
    command: Command
    count: Callable[[], int]
    prepare: Callable[[], None] = lambda: None
    clean_up: Callable[[], None] = lambda: None
    disk_bytes: Callable[[], int] = lambda: 0


@dataclass(frozen=True)
class Pair:
    """Limits are for ours, as multiples of the peer's time and memory, and of the input's size."""

    ours: Side
    peer: Side
    max_time: float | None = None
    max_memory: float | None = None
    max_size: float | None = None


@dataclass(frozen=True)
class Comparison:
    title: str
    pairs: Sequence[Pair]
    input_bytes: int = 0
    # For sides that take minutes. With 1, there is no warm-up either.
    most_runs: int | None = None

    @property
    def sides(self) -> list[Side]:
        return list({side.name: side for pair in self.pairs for side in (pair.ours, pair.peer)}.values())


@dataclass
class Result:
    times: list[float]
    peak_bytes: int = 0
    documents: int = 0
    disk_bytes: int = 0

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


def run_once(command: Command) -> tuple[float, int]:
    """Returns the seconds, and the peak resident bytes of the command's largest process."""
    # A direct child's peak would start from this process's own, so GNU time stands in between.
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        execute(["time", "--format=%M", f"--output={usage.name}", *command], stdout=subprocess.DEVNULL)
        return time.perf_counter() - start, int(usage.read()) * 1024


def measure(comparison: Comparison, runs: int) -> dict[str, Result]:
    """The sides take turns, so that drift hits all alike. Round 0 warms the caches and the server's compiler."""
    results = {side.name: Result([]) for side in comparison.sides}
    runs = min(runs, comparison.most_runs or runs)
    for round_number in range(1 if comparison.most_runs == 1 else 0, runs + 1):
        for side in comparison.sides:
            result = results[side.name]
            try:
                side.prepare()
                seconds, peak_bytes = run_once(side.command)
                if round_number == runs:
                    result.documents = side.count()
                    result.disk_bytes = side.disk_bytes()
            finally:
                side.clean_up()
            if round_number > 0:
                result.times.append(seconds)
                result.peak_bytes = max(result.peak_bytes, peak_bytes)
            label = f"run {round_number}/{runs}" if round_number else "warm-up"
            print(f"{label}: {side.name}: {seconds:.2f} s", file=sys.stderr)
    return results
