"""How every benchmark calls `osmium export`."""

from pathlib import Path


def export_command(path: Path) -> list[str | Path]:
    """By default a closed way is written twice, as a line and as an area; the configuration picks one."""
    config = Path(__file__).with_name("osmium-export.json")
    return ["osmium", "export", path, "--keep-untagged", "-f", "geojsonseq", "--config", config]
