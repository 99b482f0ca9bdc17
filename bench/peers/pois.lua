-- The logic of examples/pois.lua, for the flex output of osm2pgsql.

local example = setmetatable({}, { __index = _G })
assert(loadfile(os.getenv("POIS_SCRIPT"), "t", example))()

local pois = osm2pgsql.define_table({
    name = "pois",
    ids = { type = "any", type_column = "osm_type", id_column = "osm_id" },
    columns = {
        { column = "category", type = "text" },
        { column = "has_hours", type = "boolean" },
        { column = "tags", type = "jsonb" },
        { column = "geom", type = "geometry", projection = 4326 },
    },
})

local function add(object, geometry_of)
    local kept = example.process({ tags = object.tags, fields = {} })
    if kept then
        pois:insert({ category = kept.fields.category, has_hours = kept.fields.has_hours, tags = kept.tags, geom = geometry_of(object) })
    end
end

local function point(node) return node:as_point() end
local function line_or_polygon(way) return way.is_closed and way:as_polygon() or way:as_linestring() end
local function polygons(relation) return relation:as_multipolygon() end

function osm2pgsql.process_node(object) add(object, point) end
function osm2pgsql.process_way(object) add(object, line_or_polygon) end
function osm2pgsql.process_relation(object) add(object, polygons) end
