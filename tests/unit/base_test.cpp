#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "base/units.hpp"
#include "osm/object.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <ctime>
#include <random>

namespace osmdex {
namespace {

template <typename Value>
std::string as_text(const Value& value) {
    Text text;
    return (text << value).str();
}

TEST(Times, AgreeWithTheCLibrary) {
    std::mt19937 random(1);
    for (int i = 0; i < 2000; ++i) {
        const time_t time = random();
        std::tm parts{};
        std::string expected(32, '\0');
        expected.resize(std::strftime(expected.data(), expected.size(), "%FT%TZ", gmtime_r(&time, &parts)));
        EXPECT_EQ(format_time(time), expected);
        EXPECT_EQ(parse_time(expected), time);
    }
}

TEST(Times, ComeInEveryPrecisionAndZone) {
    for (const char* text : {"2020", "2020-01", "202001", "20200101", "2020-01-01T00", "2020-01-01 00:00Z",
                             "2020-01-01T00:00:00.250Z", "2020-01-01T01:30:00+01:30", "2019-12-31T23:00:00-01"}) {
        EXPECT_EQ(parse_time(text), 1577836800) << text;
    }
    for (const char* text : {"", "20", "2020-", "2020-13", "2021-02-29", "2020-01-01T24", "2020-01-01Tx", "2020 "}) {
        EXPECT_EQ(parse_time(text), std::nullopt) << text;
    }
}

TEST(Units, AreRead) {
    EXPECT_EQ(parse_size("1.5 MB"), 1572864U);
    EXPECT_EQ(parse_duration("2h"), std::chrono::hours(2));
    EXPECT_EQ(parse_distance("1.5KM"), 1500);
    EXPECT_THROW(parse_duration("30"), UsageError);
    EXPECT_THROW(parse_size("-1MB"), UsageError);
}

TEST(Numbers, CoordinatesAgreeWithPrintf) {
    std::mt19937 random(2);
    for (int i = 0; i < 20000; ++i) {
        const auto step = static_cast<int32_t>(std::pow(10, random() % 10));
        const int32_t value = std::uniform_int_distribution(-Location::max_x, Location::max_x)(random) / step * step;
        std::string expected = fmt::format("{:.7f}", value / 1e7);
        EXPECT_EQ(as_text(Degrees{value, Degrees::Decimals::seven}), expected);
        expected.erase(expected.find_last_not_of('0') + 1);
        EXPECT_EQ(as_text(Degrees{value}),
                  expected.ends_with('.') ? expected.substr(0, expected.size() - 1) : expected);
    }
}

TEST(Numbers, MeasuresKeepEightDigits) {
    std::mt19937 random(3);
    for (int i = 0; i < 20000; ++i) {
        const double value = std::pow(10, std::uniform_real_distribution(-15.0, 10.0)(random));
        EXPECT_NEAR(std::stod(as_text(Rounded{value})), value, value * 5.1e-8);
    }
}

TEST(Strings, ControlCharactersCannotReachATerminal) {
    EXPECT_EQ(printable("a\nb\x1b[0m\xc2\x9b é"), R"(a\x0ab\x1b[0m\x9b é)");
}

} // namespace
} // namespace osmdex
