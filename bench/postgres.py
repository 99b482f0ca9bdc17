"""A PostgreSQL cluster of the benchmark's own, for osm2pgsql. It listens only on a socket in a private folder."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.context import BenchError, Command, execute

# From the tuning advice in osm2pgsql's manual, scaled to a small machine. Commits stay durable, as osmdex's are.
SETTINGS = {
    "listen_addresses": "''",
    "shared_buffers": "1GB",
    "work_mem": "50MB",
    "maintenance_work_mem": "1GB",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "max_wal_size": "10GB",
    "checkpoint_timeout": "60min",
    "random_page_cost": "1.0",
    "jit": "off",
}


class Postgres:
    def __init__(self, folder: Path) -> None:
        self.connection: Command = ["--host", folder, "--port", "5432", "--username", "bench"]

    def sql(self, statement: str, database: str = "osm") -> str:
        return execute(["psql", *self.connection, "-XAt", "--dbname", database, "--command", statement]).strip()

    def create(self) -> None:
        self.sql("CREATE DATABASE osm", "postgres")
        self.sql("CREATE EXTENSION postgis")

    def drop(self) -> None:
        self.sql("DROP DATABASE IF EXISTS osm WITH (FORCE)", "postgres")

    def osm2pgsql(self, *arguments: str | Path) -> Command:
        return ["osm2pgsql", *self.connection, "--database", "osm", "--slim", *arguments]

    def objects(self) -> int:
        return sum(int(self.sql(f"SELECT count(*) FROM planet_osm_{table}")) for table in ("nodes", "ways", "rels"))

    def table_bytes(self) -> int:
        query = "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relname ~ '^planet_osm'"
        return int(self.sql(query))


def osm2pgsql_name() -> str:
    banner = subprocess.run(["osm2pgsql", "--version"], capture_output=True, text=True, check=True).stderr
    return f"osm2pgsql {banner.partition('version ')[2].split()[0]} --slim"


@contextmanager
def private_postgres() -> Iterator[Postgres]:
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not installed:
        raise BenchError("PostgreSQL is missing: run scripts/setup bench")
    programs = installed[-1].parent
    with tempfile.TemporaryDirectory(prefix="osmdex-postgres-") as name:
        folder, data = Path(name), Path(name, "data")
        owner: Command = []
        if os.geteuid() == 0:  # PostgreSQL does not run as root.
            shutil.chown(folder, "postgres")
            owner = ["runuser", "-u", "postgres", "--"]
        execute([*owner, programs / "initdb", "-D", data, "-U", "bench", "-A", "trust", "-E", "UTF8", "--no-locale"])
        with (data / "postgresql.conf").open("a") as config:
            settings = SETTINGS | {"unix_socket_directories": f"'{folder}'", "port": "5432"}
            config.writelines(f"{key} = {value}\n" for key, value in settings.items())
        control: Command = [*owner, programs / "pg_ctl", "-D", data]
        execute([*control, "--log", folder / "log", "start"])
        try:
            yield Postgres(folder)
        finally:
            execute([*control, "--mode", "immediate", "stop"])
