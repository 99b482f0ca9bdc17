#include "support/cluster.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace osmdex::test {
namespace {

/// Paths of every size at every latitude, the same on each run.
class RandomPaths {
public:
    Path line() {
        const double size = log_uniform(2e-7, 80);
        const LonLat centre = place(size);
        Path path(2 + m_random() % 4);
        std::ranges::generate(path, [&] { return offset(centre, uniform(-size, size), uniform(-size, size)); });
        return path;
    }

    /// Star-shaped, so nearly always valid; some are long and thin.
    Path ring() {
        const double size = log_uniform(1e-5, 40);
        const double squeeze = log_uniform(0.02, 1);
        const auto [width, height] = m_random() % 2 == 0 ? LonLat{size, size * squeeze} : LonLat{size * squeeze, size};
        const LonLat centre = place(size);
        const int corners = 3 + static_cast<int>(m_random() % 10);
        const double turn = (m_random() % 2 == 0 ? 2 : -2) * std::numbers::pi / corners;
        Path path;
        for (int i = 0; i < corners; ++i) {
            const double angle = (i + uniform(0, 0.4)) * turn;
            const double radius = uniform(0.3, 1);
            path.push_back(offset(centre, width * radius * std::cos(angle), height * radius * std::sin(angle)));
        }
        path.push_back(path.front());
        return path;
    }

    /// Rings on one small lattice, so that they cross, touch, overlap and double back.
    std::vector<Path> tangles(std::size_t number) {
        const double step = std::pow(10, -static_cast<double>(m_random() % 8));
        LonLat corner = place(5 * step);
        if (m_random() % 8 == 0) {
            corner[0] = 180 - 2 * step;
        }
        const auto steps = [&] { return step * static_cast<double>(m_random() % 5); };
        std::vector<Path> rings(number);
        for (Path& path : rings) {
            path.resize(3 + m_random() % 7);
            std::ranges::generate(path, [&] { return offset(corner, steps(), steps()); });
            path.push_back(path.front());
        }
        return rings;
    }

private:
    double uniform(double low, double high) { return std::uniform_real_distribution{low, high}(m_random); }
    double log_uniform(double low, double high) { return std::exp(uniform(std::log(low), std::log(high))); }

    /// One in four lies close to a pole, where short cuts in the formulas go wrong.
    LonLat place(double margin) {
        const double limit = 90 - margin;
        const double lat = m_random() % 4 == 0 ? limit - log_uniform(1e-6, 5) : uniform(0, limit);
        return {uniform(margin - 180, 180 - margin), m_random() % 2 == 0 ? lat : -lat};
    }

    static LonLat offset(const LonLat& from, double east, double north) {
        return {std::round(std::remainder(from[0] + east, 360) * 1e7) / 1e7, std::round((from[1] + north) * 1e7) / 1e7};
    }

    std::mt19937_64 m_random{20240229};
};

std::string tangled_areas() {
    RandomPaths random;
    OplBuilder opl;
    for (std::size_t i = 0; i < 1000; ++i) {
        opl.add_way(random.tangles(1).front(), "landuse=forest");
        opl.add_relation(random.tangles(1 + i % 3), "type=multipolygon");
    }
    return opl.str();
}

TEST(ExportProperties, LinesMatchGeographicLibAndGeos) {
    RandomPaths random;
    OplBuilder opl;
    std::map<std::string, Path> lines;
    for (int i = 0; i < 3000; ++i) {
        const Path line = random.line();
        lines[opl.add_way(line, "highway=path")] = line;
    }
    const auto documents = export_opl(opl.str(), {"--skip-untagged"});
    for (const auto& [name, line] : lines) {
        ASSERT_TRUE(has_measures(documents.at(name), geodesic_length_km(line), 0));
        ASSERT_TRUE(has_centroid(documents.at(name), geos_centroid({{"type", "linestring"}, {"coordinates", line}})));
    }
}

TEST(ExportProperties, PolygonsMatchGeographicLibAndGeos) {
    RandomPaths random;
    OplBuilder opl;
    std::map<std::string, Path> rings;
    for (int i = 0; i < 3000; ++i) {
        const Path ring = random.ring();
        rings[opl.add_way(ring, "landuse=forest")] = ring;
    }
    const auto documents = export_opl(opl.str(), {"--skip-untagged"});
    for (const auto& [name, ring] : rings) {
        const Json mapped = {{"type", "polygon"}, {"coordinates", Json::array({ring})}};
        const Json& document = documents.at(name);
        ASSERT_TRUE(well_formed(document.at("shape")));
        if (geos_is_valid(mapped)) {
            ASSERT_FALSE(document.contains("shapeIssue")) << document;
            ASSERT_TRUE(has_measures(document, geodesic_length_km(ring), geodesic_area_km2(ring)));
            ASSERT_TRUE(has_centroid(document, geos_centroid(mapped)));
        }
    }
}

TEST(ExportProperties, TangledRingsGiveWellFormedShapes) {
    const auto documents = export_opl(tangled_areas(), {"--skip-untagged"});
    ASSERT_EQ(documents.size(), 2000U);
    for (const auto& [name, document] : documents) {
        ASSERT_TRUE(document.contains("shape")) << name << ": " << document;
        ASSERT_TRUE(well_formed(document.at("shape"))) << name;
    }
}

using ServerProperties = ServerTest;

TEST_F(ServerProperties, TakesEveryTangledRing) {
    ASSERT_TRUE(succeeded(import_opl(tangled_areas(), {"--skip-untagged"})));
    EXPECT_EQ(found({{"exists", {{"field", "shape"}}}}).size(), 2000U);
}

} // namespace
} // namespace osmdex::test
