"""Results as Markdown."""

import os
import platform
import re
from collections.abc import Mapping
from pathlib import Path

from bench.measure import Comparison, Pair, Result


def machine(runs: int) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, {memory:.0f} GiB. "
        f"Timed runs per side: {runs}, after a warm-up. Memory is that of a side's largest process, without the server."
    )


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def side_row(name: str, result: Result) -> str:
    spread = f"{min(result.times):.2f} to {max(result.times):.2f}"
    return row(name, f"{result.seconds:.2f}", spread, f"{result.peak_bytes / 2**20:.0f}", f"{result.documents:,}")


def pair_row(pair: Pair, results: Mapping[str, Result]) -> str:
    ours, peer = results[pair.ours.name], results[pair.peer.name]
    time, memory = ours.seconds / peer.seconds, ours.peak_bytes / peer.peak_bytes
    targets = []
    if pair.max_time is not None:
        goal = (
            f"at least {1 / pair.max_time:g}x as fast" if pair.max_time < 1 else f"at most {pair.max_time:g}x the time"
        )
        targets.append((goal, time <= pair.max_time))
    if pair.max_memory is not None:
        targets.append((f"at most {pair.max_memory:g}x the memory", memory <= pair.max_memory))
    verdict = "; ".join(f"{goal}: {'met' if met else '**missed**'}" for goal, met in targets)
    return row(pair.ours.name, pair.peer.name, f"{1 / time:.2f}x", f"{time:.2f}x", f"{memory:.2f}x", verdict)


def size_table(comparison: Comparison, results: Mapping[str, Result]) -> list[str]:
    if not comparison.input_bytes:
        return []
    limits = {pair.ours.name: pair.max_size for pair in comparison.pairs}
    lines = ["", row("program", "disk MiB", "of the input", "target"), "|---|--:|--:|---|"]
    for name, result in results.items():
        ratio, limit = result.disk_bytes / comparison.input_bytes, limits.get(name)
        verdict = f"at most {limit:g}x: {'met' if ratio <= limit else '**missed**'}" if limit else ""
        lines.append(row(name, f"{result.disk_bytes / 2**20:.1f}", f"{ratio:.2f}x", verdict))
    return lines


def tables(comparison: Comparison, results: Mapping[str, Result]) -> str:
    return "\n".join(
        [
            f"\n### {comparison.title}\n",
            row("program", "median s", "range s", "peak MiB", "documents"),
            "|---|--:|--:|--:|--:|",
            *(side_row(name, result) for name, result in results.items()),
            "",
            row("program", "against", "speed", "time", "memory", "target"),
            "|---|---|--:|--:|--:|---|",
            *(pair_row(pair, results) for pair in comparison.pairs),
            *size_table(comparison, results),
        ]
    )
