#pragma once

#include "geometry/shape.hpp"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <memory>

/// Shapes in GEOS. Coordinates stay in units of 1e-7 degrees there, which doubles hold exactly.
namespace osmdex::geos {

/// This thread's handle.
GEOSContextHandle_t context();

struct Deleter {
    void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(context(), geometry); }
    void operator()(const GEOSPreparedGeometry* prepared) const { GEOSPreparedGeom_destroy_r(context(), prepared); }
    void operator()(GEOSSTRtree* tree) const { GEOSSTRtree_destroy_r(context(), tree); }
};

using Geometry = std::unique_ptr<GEOSGeometry, Deleter>;
using Prepared = std::unique_ptr<const GEOSPreparedGeometry, Deleter>;
using Tree = std::unique_ptr<GEOSSTRtree, Deleter>;

/// Takes over the result of a GEOS call; throws with GEOS's reason if there is none.
Geometry own(GEOSGeometry* result);

Geometry line(Points points);

/// A polygon from a shell and the holes that follow it.
Geometry polygon(std::span<const Points> rings);
Geometry polygon(std::vector<Geometry> rings);

Geometry collect(GEOSGeomTypes type, std::vector<Geometry> parts);

/// One geometry for each point, line and polygon of the shape.
std::vector<Geometry> pieces_of(const Shape& shape);

/// Adds the points, lines and polygons of `geometry` that have at least `least_dimension`, rounded to the grid.
void append(const GEOSGeometry& geometry, Shape& shape, int least_dimension = 0);

} // namespace osmdex::geos
