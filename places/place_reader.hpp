#pragma once

#include "mapping/document.hpp"
#include "osm/object_reader.hpp"
#include "places/landmark.hpp"
#include "store/indexes.hpp"

namespace osmdex {

/// The data that places are made from, as of one moment.
struct PlaceSource {
    const Dataset& data;
    const Selection& selection;
    Moment moment = {};
    const LatestMembers* latest = nullptr;

    /// Sorted candidates for a set's objects that reach into the boxes.
    std::function<std::vector<ObjectId>(const PlaceSet&, std::span<const Box>)> find = {};
    /// Sorted candidates for the `associatedStreet` relations that an object is a member of.
    std::function<std::vector<ObjectId>(ObjectId)> street_relations = {};
};

inline bool is_street_relation(const Object& object) {
    return object.type == Type::relation &&
           (object.tag("type") == "associatedStreet" || object.tag("type") == "street");
}

/// The place that an object with this shape is by its own tags, if any. `mapped` is the object before a script saw it.
std::optional<Place> place_of(const Object& object, const Object& mapped, const Measured& shape);

/// Reads what single objects say of themselves. Each thread uses its own.
class PlaceReader {
public:
    /// `source` must outlive it.
    explicit PlaceReader(const PlaceSource& source)
        : m_source(&source), m_reader(source.data, source.latest), m_builder(source.selection) {}

    const PlaceSource& source() const { return *m_source; }

    /// Lets go of the members that it has read, if they fill its share of the memory.
    void trim() { m_reader.trim(); }

    /// Null if it does not exist. The result holds until the next call of a function that takes an id.
    const Object* find(ObjectId object);

    /// Their addresses have only what the object's tags give. There are several for an interpolation line.
    std::vector<Place> places_of(const Object& object);
    std::vector<Place> places_of(ObjectId object);

    /// Null if the object is none.
    LandmarkPtr landmark_of(const Object& object);

    /// The name of the street that a relation gives to a house; else empty.
    std::string associated_street(ObjectId house);

private:
    std::optional<Document> document_of(const Object& object);
    std::vector<Place> interpolate(const Object& line);
    void find_centre(const Object& relation, Landmark& landmark);

    const PlaceSource* m_source;
    ObjectReader m_reader;
    DocumentBuilder m_builder;
    ShapeBuilder m_shapes;
};

} // namespace osmdex
