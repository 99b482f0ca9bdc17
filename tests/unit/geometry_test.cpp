#include "geometry/antimeridian.hpp"
#include "geometry/assemble.hpp"
#include "geometry/centroid.hpp"
#include "geometry/geos.hpp"
#include "geometry/region.hpp"

#include <gtest/gtest.h>

#include <random>

namespace osmdex {
namespace {

std::vector<Location> in_degrees(std::initializer_list<std::array<double, 2>> positions) {
    std::vector<Location> path;
    for (const auto& [lon, lat] : positions) {
        path.push_back(Location::from_degrees(lon, lat));
    }
    return path;
}

std::vector<Location> square_ring(double west, double south, double size) {
    return in_degrees(
        {{west, south}, {west + size, south}, {west + size, south + size}, {west, south + size}, {west, south}});
}

/// Holes run clockwise, and so count against their shells.
double square_degrees(const Shape& shape) {
    double sum = 0;
    for (const Part& part : shape.parts) {
        sum += part.is_ring() ? signed_area(shape.points_of(part)) / 2 : 0;
    }
    return sum / Location::per_degree / Location::per_degree;
}

Shape area_of(const std::vector<std::vector<Location>>& paths) {
    std::vector<Chain> chains;
    std::ranges::transform(paths, std::back_inserter(chains), [](const auto& path) { return Chain{path, false}; });
    Shape shape;
    shape.kind = Kind::polygon;
    assemble_area(chains, Boundary::complete, shape);
    return shape;
}

TEST(AssembledAreas, AreTheSameHoweverTheirRingsAreCutAndOrdered) {
    std::mt19937 random(7);
    for (int round = 0; round < 50; ++round) {
        std::vector<std::vector<Location>> ways;
        // A field with a lake, an island in the lake, and a second field.
        for (const auto& ring :
             {square_ring(0, 0, 10), square_ring(2, 2, 6), square_ring(4, 4, 2), square_ring(20, 0, 1)}) {
            const auto cut = ring.begin() + 1 + static_cast<int>(random() % 3);
            ways.emplace_back(ring.begin(), cut + 1);
            ways.emplace_back(cut, ring.end());
            if (random() % 2 == 0) {
                std::ranges::reverse(ways.back());
            }
        }
        std::ranges::shuffle(ways, random);
        const Shape shape = area_of(ways);
        ASSERT_EQ(square_degrees(shape), 100 - 36 + 4 + 1) << round;
        ASSERT_EQ(shape.issue, Issue::none);
        ASSERT_EQ(std::ranges::count(shape.parts, Part::hole, &Part::role), 1);
    }
}

TEST(AssembledAreas, ABowTieIsRepairedAndAnOpenRingIsAnOutline) {
    const Shape bow_tie = area_of({in_degrees({{0, 0}, {2, 2}, {2, 0}, {0, 2}, {0, 0}})});
    EXPECT_EQ(bow_tie.issue, Issue::repaired);
    EXPECT_EQ(square_degrees(bow_tie), 2);
    EXPECT_EQ(GEOSisValid_r(geos::context(), geos::collect(GEOS_MULTIPOLYGON, geos::pieces_of(bow_tie)).get()), 1);
    const Shape open = area_of({in_degrees({{0, 0}, {2, 0}, {2, 2}})});
    EXPECT_EQ(open.issue, Issue::outline);
    EXPECT_TRUE(open.has_outline());
}

TEST(Antimeridian, CutsWhatCrossesItAndCentresItTheShortWay) {
    Shape line;
    line.kind = Kind::line;
    add_line(in_degrees({{179, 0}, {-177, 4}}), line);
    EXPECT_EQ(line.points, in_degrees({{179, 0}, {180, 1}, {-180, 1}, {-177, 4}}));
    const Shape area = area_of({in_degrees({{179, 0}, {-177, 0}, {-177, 2}, {179, 2}, {179, 0}})});
    EXPECT_EQ(square_degrees(area), 8);
    EXPECT_EQ(centroid(area), Location::from_degrees(-179, 1));
}

TEST(Regions, ClipBoxesToTheirOverlap) {
    const Region region = Region::from_box("2,3,6,8");
    std::mt19937 random(8);
    for (int round = 0; round < 200; ++round) {
        const auto [west, south, size] = std::array{static_cast<int>(random() % 9), static_cast<int>(random() % 9),
                                                    static_cast<int>(1 + random() % 5)};
        const int width = std::min(west + size, 6) - std::max(west, 2);
        const int height = std::min(south + size, 8) - std::max(south, 3);
        const Shape square = area_of({square_ring(west, south, size)});
        const Shape inside = region.clip(square);
        ASSERT_EQ(square_degrees(inside), std::max(width, 0) * std::max(height, 0));
        ASSERT_EQ(inside.empty(), width <= 0 || height <= 0);
        ASSERT_EQ(region.intersects(square), width >= 0 && height >= 0);
        ASSERT_EQ(region.covers(square), width == size && height == size);
    }
}

} // namespace
} // namespace osmdex
