#include "geometry/geos.hpp"

#include "base/error.hpp"

#include <cmath>

namespace osmdex::geos {
namespace {

struct Context {
    Context() {
        const auto remember = [](const char* message, void* target) { *static_cast<std::string*>(target) = message; };
        GEOSContext_setErrorMessageHandler_r(handle, remember, &last_error);
    }
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() { GEOS_finish_r(handle); }

    GEOSContextHandle_t handle = GEOS_init_r();
    std::string last_error;
};

thread_local Context thread_context;

GEOSCoordSequence* sequence_of(Points points) {
    std::vector<double> xy;
    xy.reserve(2 * points.size());
    for (const Location point : points) {
        xy.push_back(point.x);
        xy.push_back(point.y);
    }
    return GEOSCoordSeq_copyFromBuffer_r(context(), xy.data(), static_cast<unsigned>(points.size()), 0, 0);
}

std::vector<GEOSGeometry*> release_all(std::span<Geometry> geometries) {
    std::vector<GEOSGeometry*> released;
    for (Geometry& geometry : geometries) {
        released.push_back(geometry.release());
    }
    return released;
}

void append_path(const GEOSGeometry* path, Part::Role role, Shape& shape) {
    const GEOSCoordSequence* sequence = GEOSGeom_getCoordSeq_r(context(), path);
    unsigned size = 0;
    GEOSCoordSeq_getSize_r(context(), sequence, &size);
    std::vector<double> xy(size_t{2} * size);
    GEOSCoordSeq_copyToBuffer_r(context(), sequence, xy.data(), 0, 0);
    std::vector<Location> points;
    for (size_t i = 0; i < xy.size(); i += 2) {
        points.push_back({static_cast<int32_t>(std::lround(xy[i])), static_cast<int32_t>(std::lround(xy[i + 1]))});
    }
    shape.add(role, points);
}

} // namespace

GEOSContextHandle_t context() {
    return thread_context.handle;
}

Geometry own(GEOSGeometry* result) {
    if (result == nullptr) {
        fail("GEOS failed: {}", thread_context.last_error);
    }
    return Geometry(result);
}

Geometry line(Points points) {
    return own(GEOSGeom_createLineString_r(context(), sequence_of(points)));
}

Geometry polygon(std::span<const Points> rings) {
    std::vector<Geometry> built;
    for (const Points ring : rings) {
        built.push_back(own(GEOSGeom_createLinearRing_r(context(), sequence_of(ring))));
    }
    return polygon(std::move(built));
}

Geometry polygon(std::vector<Geometry> rings) {
    auto released = release_all(rings);
    return own(GEOSGeom_createPolygon_r(context(), released[0], released.data() + 1,
                                        static_cast<unsigned>(released.size() - 1)));
}

Geometry collect(GEOSGeomTypes type, std::vector<Geometry> parts) {
    auto released = release_all(parts);
    return own(GEOSGeom_createCollection_r(context(), type, released.data(), static_cast<unsigned>(released.size())));
}

std::vector<Geometry> pieces_of(const Shape& shape) {
    std::vector<Geometry> pieces;
    for (size_t i = 0; i < shape.parts.size(); ++i) {
        const Points points = shape.points_of(shape.parts[i]);
        if (shape.parts[i].role == Part::point) {
            pieces.push_back(own(GEOSGeom_createPointFromXY_r(context(), points[0].x, points[0].y)));
        } else if (shape.parts[i].role == Part::line) {
            pieces.push_back(line(points));
        } else {
            std::vector<Points> rings{points};
            while (i + 1 < shape.parts.size() && shape.parts[i + 1].role == Part::hole) {
                rings.push_back(shape.points_of(shape.parts[++i]));
            }
            pieces.push_back(polygon(rings));
        }
    }
    return pieces;
}

void append(const GEOSGeometry& geometry, Shape& shape, int least_dimension) {
    if (GEOSisEmpty_r(context(), &geometry) != 0 || GEOSGeom_getDimensions_r(context(), &geometry) < least_dimension) {
        return;
    }
    switch (GEOSGeomTypeId_r(context(), &geometry)) {
    case GEOS_POINT:
        append_path(&geometry, Part::point, shape);
        break;
    case GEOS_LINESTRING:
    case GEOS_LINEARRING:
        append_path(&geometry, Part::line, shape);
        break;
    case GEOS_POLYGON:
        append_path(GEOSGetExteriorRing_r(context(), &geometry), Part::shell, shape);
        for (int i = 0; i < GEOSGetNumInteriorRings_r(context(), &geometry); ++i) {
            append_path(GEOSGetInteriorRingN_r(context(), &geometry, i), Part::hole, shape);
        }
        break;
    default:
        for (int i = 0; i < GEOSGetNumGeometries_r(context(), &geometry); ++i) {
            append(*GEOSGetGeometryN_r(context(), &geometry, i), shape, least_dimension);
        }
    }
}

} // namespace osmdex::geos
