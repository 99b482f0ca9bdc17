#include "pipeline/region_choice.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "geometry/geojson.hpp"
#include "geometry/shape_builder.hpp"
#include "osm/object_reader.hpp"

namespace osmdex {
namespace {

Region region_of(ObjectId object, const ShapeFinder& find) {
    Shape shape = find(object);
    if (shape.empty()) {
        fail("{} is not in the data, or has no shape there; an index has only what its import's filter and script kept",
             to_string(object));
    }
    return Region(std::move(shape));
}

} // namespace

ShapeFinder shapes_in(const Dataset& data) {
    return [&data](ObjectId id) {
        ObjectReader reader(data);
        MembersAt members(reader, {});
        const Object* object = reader.find(id, {});
        return object != nullptr ? Shape(ShapeBuilder().build(*object, members)) : Shape();
    };
}

Region RegionChoice::region(const ShapeFinder& find) const {
    const auto* object = std::get_if<ObjectId>(&given);
    if (object == nullptr) {
        return std::get<Region>(given);
    }
    const Region found = region_of(*object, find);
    if (found.shape().kind == Kind::polygon && found.shape().issue >= Issue::outline) {
        return area(find); // which refuses it: its outline would leave out all that lies inside
    }
    if (found.shape().issue == Issue::incomplete) {
        log::warning("the data lacks some of {}, so only the rest is used", to_string(*object));
    }
    if (found.shape().kind != Kind::other) {
        return found;
    }
    // A route's polygons may overlap, and tests need valid ones.
    Text geojson;
    write_geometry(found.shape(), TypeNames::geojson, geojson);
    return Region::from_geojson(Json::parse(geojson.view()), to_string(*object));
}

Region RegionChoice::area(const ShapeFinder& find) const {
    const auto* object = std::get_if<ObjectId>(&given);
    if (object == nullptr) {
        return std::get<Region>(given);
    }
    Region found = region_of(*object, find);
    if (found.shape().kind != Kind::polygon) {
        fail("{} is not an area", to_string(*object));
    }
    if (found.shape().issue >= Issue::outline) {
        fail("the data does not have the whole area of {}, as when an extract's edge cuts it; give the area as GeoJSON "
             "or a .poly file",
             to_string(*object));
    }
    return found;
}

} // namespace osmdex
