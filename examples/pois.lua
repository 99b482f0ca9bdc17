-- Points of interest, each with one category: osmdex import FILE --script pois.lua

fields = { category = "keyword", has_hours = "boolean", ground_area = "double" }

-- The first key that an object has decides. A value that is not listed gets the key's `other`, or no document.
local rules = {
    { key = "amenity", values = {
        restaurant = "food", cafe = "food", fast_food = "food", bar = "food", pub = "food",
        pharmacy = "health", hospital = "health", doctors = "health", dentist = "health",
        school = "education", university = "education", library = "education",
        bank = "money", atm = "money", fuel = "transport", bus_station = "transport",
    } },
    { key = "shop", values = { bakery = "food" }, other = "shopping" },
    { key = "tourism", values = { hotel = "lodging", hostel = "lodging", guest_house = "lodging" }, other = "sights" },
}

local kept_keys = { "name", "amenity", "shop", "tourism", "cuisine", "opening_hours", "website", "wheelchair" }

local function category_of(tags)
    for _, rule in ipairs(rules) do
        local value = tags[rule.key]
        if value then
            return rule.values[value] or rule.other
        end
    end
end

function process(object)
    local category = category_of(object.tags)
    if not category then
        return nil
    end
    object.fields.category = category
    object.fields.has_hours = object.tags.opening_hours ~= nil
    if object.kind == "polygon" then
        object.fields.ground_area = object.area
    end

    local tags = { phone = object.tags.phone or object.tags["contact:phone"] }
    for _, key in ipairs(kept_keys) do
        tags[key] = object.tags[key]
    end
    object.tags = tags
    return object
end
