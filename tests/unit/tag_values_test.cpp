#include "osm/tag_values.hpp"

#include <gmock/gmock.h>

namespace osmdex {
namespace {

TEST(TagValues, NumbersAreReadAsMappersWriteThem) {
    const std::vector<std::tuple<const char*, const char*, double>> cases{{"ele", "2599", 2599},
                                                                          {"ele", " 697 m", 697},
                                                                          {"ele", "-3.5", -3.5},
                                                                          {"ele", "−12", -12},
                                                                          {"ele", "+7", 7},
                                                                          {"ele", "1234 m ü. M.", 1234},
                                                                          {"ele", "1,234", 1234},
                                                                          {"ele", "1234,5", 1234.5},
                                                                          {"ele", "1.234,5", 1234.5},
                                                                          {"ele", "1,234.5", 1234.5},
                                                                          {"ele", "1.234", 1.234},
                                                                          {"ele", "1000 ft", 304.8},
                                                                          {"ele", "~300", 300},
                                                                          {"height", "6'7\"", 2.01},
                                                                          {"height", "6 ft 7 in", 2.01},
                                                                          {"height", "6′7″", 2.01},
                                                                          {"height", "12'", 3.66},
                                                                          {"height", "2,5m", 2.5},
                                                                          {"height", "0,125", 0.125},
                                                                          {"width", ".5", 0.5},
                                                                          {"width", "80 cm", 0.8},
                                                                          {"maxspeed", "30 mph", 48.28},
                                                                          {"maxspeed:hgv", "30mph", 48.28},
                                                                          {"maxspeed", "50 km/h", 50},
                                                                          {"maxspeed", "5 knots", 9.26},
                                                                          {"population", "12.345", 12345},
                                                                          {"population", "1 234 567", 1234567},
                                                                          {"population", "1'234", 1234},
                                                                          {"population", "ca. 500", 500},
                                                                          {"maxweight", "3500 kg", 3.5},
                                                                          {"maxweight", "7.5t", 7.5},
                                                                          {"voltage", "20 kV", 20000},
                                                                          {"distance", "800 m", 0.8},
                                                                          {"distance", "10 mi", 16.09},
                                                                          {"gauge", "1.435 m", 1435},
                                                                          {"incline", "-12%", -12},
                                                                          {"anything", "3 km", 3000}};
    for (const auto& [key, value, number] : cases) {
        EXPECT_EQ(number_in(key, value), number) << key << "=" << value;
    }
}

TEST(TagValues, WhatIsNotOneNumberHasNone) {
    for (const char* value : {"", "-", ".", "none", "DE:urban", "50;70", "10-20", "1e5", "nan", "inf", "0x10",
                              "12 apples", "3 t", "1.2.3", "5 5"}) {
        EXPECT_EQ(number_in("maxspeed", value), std::nullopt) << value;
    }
}

TEST(TagValues, AListHasItsItems) {
    EXPECT_THAT(items_in(" pizza ;ice cream;;thai;"), testing::ElementsAre("pizza", "ice cream", "thai"));
}

} // namespace
} // namespace osmdex
