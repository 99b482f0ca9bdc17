// How names are compared, and the geometry that addresses rest on.

#include "base/error.hpp"
#include "geometry/indexed_area.hpp"
#include "geometry/region.hpp"
#include "names/name_keys.hpp"
#include "names/typed_text.hpp"
#include "places/interpolation.hpp"

#include <gmock/gmock.h>

#include <numbers>
#include <random>

namespace osmdex {
namespace {

bool text_finds(const char* text, const char* name) {
    Words terms;
    add_name_terms(name, terms);
    return TypedText(text).is_among(terms);
}

TEST(NameMatching, IsBlindToHowANameIsWritten) {
    const std::vector<std::pair<const char*, const char*>> cases{{"muenster", "Münster"},
                                                                 {"MUNSTER", "Münster"},
                                                                 {"Münster", "Muenster"},
                                                                 {"rueegg", "Rüegg"},
                                                                 {"strasse", "Straße"},
                                                                 {"McDonalds", "McDonald's"},
                                                                 {"Sally’s Corner", "Sallys Corner Road"},
                                                                 {"hotel", "L'Hôtel"},
                                                                 {"hamrun", "Ħamrun"},
                                                                 {"lodz", "Łódź"},
                                                                 {"istanbul", "İstanbul"},
                                                                 {"αθηνα", "Αθήνα"},
                                                                 {"ΟΔΟΣ", "οδός"},
                                                                 {"орел", "Орёл"},
                                                                 {"القاهره", "القَاهِرَة"},
                                                                 {"ירושלים", "יְרוּשָׁלַיִם"},
                                                                 {"ｽﾀｰﾊﾞｯｸｽ", "スターバックスコーヒー"},
                                                                 {"หนองบัว", "โรงเรียนบ้านหนองบัว"},
                                                                 {"서울", "서울역"},
                                                                 {"서울역", "서울 역"},
                                                                 {"東京", "東京タワー"},
                                                                 {"Haupt Strasse", "Hauptstraße"},
                                                                 {"Hauptstr.", "Haupt-Straße"},
                                                                 {"Main St", "Main Street"},
                                                                 {"Saint Peter", "St. Peter"},
                                                                 {"sam", "S.A.M. Bank"},
                                                                 {"b", "A;B"},
                                                                 {"route ٦٦", "Route 66"}};
    for (const auto& [text, name] : cases) {
        EXPECT_TRUE(text_finds(text, name)) << text << " in " << name;
    }
}

TEST(NameMatching, TakesWholeWordsInTheirScriptsOrder) {
    for (const auto& [text, name] : {std::pair{"東京", "京都東山"},
                                     {"mun", "Münster"},
                                     {"12", "1 2"},
                                     {"?!", "?!"},
                                     {"Main Road", "Main Street"}}) {
        EXPECT_FALSE(text_finds(text, name)) << text << " in " << name;
    }
    EXPECT_THROW(TypedText(std::string(2000, 'a')), UsageError);
    EXPECT_THROW(TypedText("\xff"), UsageError);
}

TEST(NameMatching, KnowsTheKeysThatAreNames) {
    for (const char* key : {"name", "name:de", "name:zh-Hant", "name:ja_rm", "alt_name", "old_name:1945-1990",
                            "official_name:fr", "name_1", "brand"}) {
        EXPECT_TRUE(holds_name(key)) << key;
    }
    for (const char* key : {"name:etymology", "name:etymology:wikidata", "name:source", "source:name", "noname",
                            "bridge:name", "brand:wikidata", "name:de:pronunciation", "names"}) {
        EXPECT_FALSE(holds_name(key)) << key;
    }
}

TEST(HouseInterpolation, CountsByTheRule) {
    const std::array path{Location{0, 0}, Location{0, 400}, Location{0, 800}};
    const auto houses = [&](const char* rule, const char* first, const char* last) {
        std::string text;
        for (const auto& [number, point] : interpolated_houses(rule, first, last, path)) {
            text += fmt::format("{}@{} ", number, point.y);
        }
        return text;
    };
    EXPECT_EQ(houses("even", "2", "10"), "4@200 6@400 8@600 ");
    EXPECT_EQ(houses("all", "3", "1"), "2@400 ");
    EXPECT_EQ(houses("alphabetic", "7a", "7c"), "7b@400 ");
    EXPECT_EQ(houses("5", "10", "20"), "15@400 ");
    EXPECT_EQ(houses("odd", "1", "4") + houses("all", "1", "999999") + houses("all", "", "x") + houses("0", "1", "5"),
              "");
}

TEST(IndexedAreas, AgreeWithGeosAndKnowWhereTheyDiffer) {
    std::mt19937 random(15);
    const auto star = [](const std::vector<double>& radii) {
        std::vector<Location> ring;
        for (size_t i = 0; i <= radii.size(); ++i) {
            const size_t corner = i % radii.size();
            const double angle = 2 * std::numbers::pi * static_cast<double>(corner) / static_cast<double>(radii.size());
            ring.push_back(
                Location::from_degrees(radii[corner] * 2 * std::cos(angle), radii[corner] * std::sin(angle)));
        }
        Shape shape;
        shape.add(Part::shell, ring);
        return shape;
    };
    std::uniform_real_distribution<double> radius(20, 89);
    std::uniform_real_distribution<double> degrees(-90, 90);
    int changed_sides = 0;
    for (int round = 0; round < 50; ++round) {
        std::vector<double> radii(5 + random() % 60);
        std::ranges::generate(radii, [&] { return radius(random); });
        const Region region(star(radii));
        const IndexedArea before(region.shape());
        radii[random() % radii.size()] = radius(random);
        const IndexedArea after(star(radii));
        const std::vector<Box> boxes = before.differences(after);
        for (int i = 0; i < 300; ++i) {
            const Location point = Location::from_degrees(2 * degrees(random), degrees(random));
            ASSERT_EQ(before.contains(point), region.contains(point));
            if (before.contains(point) != after.contains(point)) {
                ++changed_sides;
                ASSERT_TRUE(std::ranges::any_of(boxes, [&](const Box& box) { return box.contains(point); }));
            }
        }
    }
    EXPECT_GT(changed_sides, 20);
}

} // namespace
} // namespace osmdex
