#include "support/shapes.hpp"

#include <GeographicLib/Geodesic.hpp>
#include <GeographicLib/PolygonArea.hpp>
#include <fmt/format.h>
#include <geos_c.h>

#include <algorithm>
#include <cmath>
#include <memory>

namespace osmdex::test {
namespace {

GEOSContextHandle_t reference_geos() {
    static const std::unique_ptr<GEOSContextHandle_HS, decltype(&GEOS_finish_r)> context{GEOS_init_r(), GEOS_finish_r};
    return context.get();
}

struct ReferenceDeleter {
    void operator()(GEOSGeometry* geometry) const { GEOSGeom_destroy_r(reference_geos(), geometry); }
};
using ReferenceGeometry = std::unique_ptr<GEOSGeometry, ReferenceDeleter>;

ReferenceGeometry parse_wkt(const std::string& wkt) {
    GEOSWKTReader* reader = GEOSWKTReader_create_r(reference_geos());
    ReferenceGeometry geometry{GEOSWKTReader_read_r(reference_geos(), reader, wkt.c_str())};
    GEOSWKTReader_destroy_r(reference_geos(), reader);
    if (!geometry) {
        throw std::runtime_error{"GEOS cannot read " + wkt};
    }
    return geometry;
}

std::string coordinates_as_wkt(const Json& coordinates) {
    if (coordinates.at(0).is_number()) {
        return fmt::format("{} {}", coordinates.at(0).get<double>(), coordinates.at(1).get<double>());
    }
    std::vector<std::string> parts;
    std::ranges::transform(coordinates, std::back_inserter(parts), coordinates_as_wkt);
    return fmt::format("({})", fmt::join(parts, ","));
}

std::string shape_as_wkt(const Json& shape) {
    const std::string type = shape.at("type");
    if (type == "geometrycollection") {
        std::vector<std::string> parts;
        std::ranges::transform(shape.at("geometries"), std::back_inserter(parts), shape_as_wkt);
        return fmt::format("{}({})", type, fmt::join(parts, ","));
    }
    const Json& coordinates = shape.at("coordinates");
    return type + coordinates_as_wkt(type == "point" ? Json::array({coordinates}) : coordinates);
}

bool is_counter_clockwise(const Path& ring) {
    // Whole units of 1e-7 degrees from the first point keep the sign of a sliver exact.
    const auto offset = [&](std::size_t i, std::size_t axis) {
        return std::round(static_cast<long double>(ring[i].at(axis) - ring[0].at(axis)) * 1e7L);
    };
    long double sum = 0;
    for (std::size_t i = 1; i < ring.size(); ++i) {
        sum += offset(i - 1, 0) * offset(i, 1) - offset(i, 0) * offset(i - 1, 1);
    }
    return sum > 0;
}

/// Empty if there is none.
std::string first_defect(const std::string& type, const Json& coordinates) {
    if (type == "point") {
        const auto [lon, lat] = coordinates.get<LonLat>();
        return std::abs(lon) > 180 || std::abs(lat) > 90 ? "a point outside the world" : "";
    }
    if (type == "linestring" && std::adjacent_find(coordinates.begin(), coordinates.end()) != coordinates.end()) {
        return "a repeated point";
    }
    if (type == "polygon" && !is_counter_clockwise(coordinates.at(0).get<Path>())) {
        return "a clockwise shell";
    }
    const std::map<std::string, std::string> part_types = {{"linestring", "point"},
                                                           {"polygon", "linestring"},
                                                           {"multipoint", "point"},
                                                           {"multilinestring", "linestring"},
                                                           {"multipolygon", "polygon"}};
    for (const Json& part : coordinates) {
        if (std::string defect = first_defect(part_types.at(type), part); !defect.empty()) {
            return defect;
        }
    }
    return "";
}

} // namespace

testing::AssertionResult same_shape(const Json& shape, const std::string& wkt) {
    const auto actual = parse_wkt(shape_as_wkt(shape));
    const auto expected = parse_wkt(wkt);
    GEOSNormalize_r(reference_geos(), actual.get());
    GEOSNormalize_r(reference_geos(), expected.get());
    // GEOSEquals alone cannot compare every collection.
    if (GEOSEqualsExact_r(reference_geos(), actual.get(), expected.get(), 0) == 1 ||
        GEOSEquals_r(reference_geos(), actual.get(), expected.get()) == 1) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << shape_as_wkt(shape) << " is not " << wkt;
}

testing::AssertionResult well_formed(const Json& shape) {
    if (shape.at("type") == "geometrycollection") {
        for (const Json& part : shape.at("geometries")) {
            if (auto result = well_formed(part); !result) {
                return result;
            }
        }
        return testing::AssertionSuccess();
    }
    const std::string defect =
        geos_is_valid(shape) ? first_defect(shape.at("type"), shape.at("coordinates")) : "invalid for GEOS";
    return defect.empty() ? testing::AssertionSuccess()
                          : testing::AssertionFailure() << defect << ": " << shape_as_wkt(shape);
}

bool geos_is_valid(const Json& shape) {
    return GEOSisValid_r(reference_geos(), parse_wkt(shape_as_wkt(shape)).get()) == 1;
}

LonLat geos_centroid(const Json& shape) {
    const ReferenceGeometry point{GEOSGetCentroid_r(reference_geos(), parse_wkt(shape_as_wkt(shape)).get())};
    double lon = 0;
    double lat = 0;
    GEOSGeomGetX_r(reference_geos(), point.get(), &lon);
    GEOSGeomGetY_r(reference_geos(), point.get(), &lat);
    return {lon, lat};
}

double geodesic_length_km(const Path& path) {
    double total = 0;
    for (std::size_t i = 1; i < path.size(); ++i) {
        double metres = 0;
        GeographicLib::Geodesic::WGS84().Inverse(path[i - 1][1], path[i - 1][0], path[i][1], path[i][0], metres);
        total += metres;
    }
    return total / 1e3;
}

double geodesic_area_km2(const Path& ring) {
    GeographicLib::PolygonArea polygon{GeographicLib::Geodesic::WGS84()};
    for (const auto& [lon, lat] : ring) {
        polygon.AddPoint(lat, lon);
    }
    double perimeter = 0;
    double area = 0;
    polygon.Compute(false, true, perimeter, area);
    return std::abs(area) / 1e6;
}

testing::AssertionResult has_centroid(const Json& document, const LonLat& expected) {
    const auto [lon, lat] = document.at("centroid").get<LonLat>();
    if (std::abs(lon) <= 180 && std::abs(std::remainder(lon - expected[0], 360)) <= 1e-7 &&
        std::abs(lat - expected[1]) <= 1e-7) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "expected the centroid " << Json(expected) << " in " << document;
}

testing::AssertionResult has_measures(const Json& document, double length_km, double area_km2) {
    // GeographicLib documents errors of 15 nm per edge and 0.0013 m2 per small polygon.
    constexpr double length_round_off = 1e-10;
    constexpr double area_round_off = 1.3e-9;
    if (std::abs(document.at("lengthKm").get<double>() - length_km) <= 1e-6 * length_km + length_round_off &&
        std::abs(document.at("areaKm2").get<double>() - area_km2) <= 1e-6 * area_km2 + area_round_off) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << fmt::format("expected {} km and {} km2 in ", length_km, area_km2) << document;
}

} // namespace osmdex::test
