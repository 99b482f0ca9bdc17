-- Roads for cars, with a class and a speed: osmdex import FILE --script roads.lua

fields = { class = "integer", speed = "double", oneway = "boolean", minutes = "double" }

-- The class, from 1 for the largest, and the km/h to assume where no limit is mapped.
local kinds = {
    motorway = { 1, 110 }, trunk = { 2, 90 }, primary = { 3, 70 }, secondary = { 4, 60 }, tertiary = { 5, 50 },
    unclassified = { 6, 40 }, residential = { 6, 30 }, living_street = { 7, 10 }, service = { 7, 15 },
}

function process(object)
    local tags = object.tags
    local kind = object.kind == "line" and kinds[(tags.highway or ""):gsub("_link$", "")]
    if not kind then
        return nil
    end
    local limit = osmdex.number("maxspeed", tags.maxspeed)
    local speed = limit and limit > 0 and limit or kind[2]

    object.fields = {
        class = kind[1],
        speed = speed,
        oneway = tags.oneway == "yes" or tags.oneway == "-1" or tags.junction == "roundabout",
        minutes = object.length / 1000 / speed * 60,
    }
    object.tags = { highway = tags.highway, name = tags.name, ref = tags.ref, surface = tags.surface }
    object.simplify = 2
    return object
end
