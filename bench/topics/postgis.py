"""A script against the flex output of osm2pgsql, and queries on a store against indexed PostGIS tables."""

from collections.abc import Iterator

from bench.context import ROOT, Command, Context, execute
from bench.measure import Comparison, Pair, Side
from bench.postgres import private_postgres
from bench.topics.querying import query_side

REPEATS = 50
# The middle of Helsinki, of Valletta and of Vaduz.
PLACES = ((24.9458, 60.1699), (14.5125, 35.8983), (9.5215, 47.1396))


def scripting(context: Context) -> Iterator[Comparison]:
    """osm2pgsql runs without --slim, its fastest way. It writes to its database, and osmdex to /dev/null."""
    source = context.extracts()
    script = ROOT / "examples/pois.lua"
    export: Command = [context.osmdex, "export", source.path, "--script", script, "--format", "geojsonl"]
    ours = Side("osmdex export --script", export, lambda: execute(export).count("\n"))
    with private_postgres() as postgres:
        flex: Command = [
            "osm2pgsql",
            *postgres.connection,
            "-d",
            "osm",
            "-O",
            "flex",
            "-S",
            ROOT / "bench/peers/pois.lua",
        ]
        peer = Side(
            "osm2pgsql --output flex",
            ["env", f"POIS_SCRIPT={script}", *flex, source.path],
            lambda: int(postgres.sql("SELECT count(*) FROM pois")),
            postgres.create,
            postgres.drop,
        )
        yield Comparison(f"Points of interest from {source.name}", [Pair(ours, peer, max_time=1 / 2)])


def questions(lon: float, lat: float) -> dict[str, tuple[Command, str]]:
    """Each as options for osmdex, and as SQL."""
    point = f"ST_Point({lon}, {lat}, 4326)"
    box = f"{lon - 0.005:.4f},{lat - 0.003:.4f},{lon + 0.005:.4f},{lat + 0.003:.4f}"
    row = "SELECT 'Feature', osm_id, name, ST_AsGeoJSON(way)"
    cafes = " UNION ALL ".join(
        f"SELECT osm_id, name, way FROM planet_osm_{table} WHERE amenity = 'cafe'" for table in ("point", "polygon")
    )
    return {
        "cafés in a box": (
            ["--filter", "amenity=cafe", "--bbox", box, "--limit", "0"],
            f"{row} FROM ({cafes}) cafes WHERE ST_Intersects(way, ST_MakeEnvelope({box}, 4326))",
        ),
        "the ten nearest cafés": (
            ["--filter", "amenity=cafe", "--near", f"{lon},{lat}", "--limit", "10"],
            f"{row} FROM (SELECT * FROM ({cafes}) cafes ORDER BY way <-> {point} LIMIT 30) near "
            f"ORDER BY ST_Distance(way::geography, {point}::geography) LIMIT 10",
        ),
        "the areas around a point": (
            ["--contains", f"{lon},{lat}"],
            f"{row} FROM planet_osm_polygon WHERE ST_Intersects(way, {point}) ORDER BY way_area",
        ),
    }


def local_queries(context: Context) -> Iterator[Comparison]:
    """Both sides start a process for each query, and psql also connects."""
    source = context.extracts()
    store = context.scratch / "query-store"
    execute([context.osmdex, "import", source.path, "--store", store, "--no-index"])
    with private_postgres() as postgres:
        postgres.create()
        execute(postgres.osm2pgsql("--latlong", source.path))
        for lon, lat in PLACES:
            pairs = []
            for name, (options, sql) in questions(lon, lat).items():
                query: Command = [context.osmdex, "query", "--store", store, "--format", "geojsonl", *options]
                psql: Command = ["psql", *postgres.connection, "-XAt", "--dbname", "osm", "--command", sql]
                ours = query_side(f"osmdex: {name}", query, '"Feature"', REPEATS)
                pairs.append(Pair(ours, query_side(f"psql: {name}", psql, "Feature|", REPEATS), max_time=1 / 2))
            yield Comparison(f"{REPEATS} queries at {lon},{lat} in {source.name}", pairs)
