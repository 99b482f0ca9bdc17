#pragma once

#include "places/place.hpp"

namespace osmdex {

/// A condition on a place's main tag. An empty key or value stands for any.
struct KindTest {
    std::string key;
    std::string value;
};

/// What to look for among the places: by text, by nearness to a point, or by kind alone.
struct PlaceQuestion {
    static constexpr size_t most_results = 1000;

    std::string text = {};
    bool is_being_typed = true;      ///< its last word may be unfinished
    bool suggests_addresses = false; ///< a street's name finds its houses too

    // Parts of the text that are known to be those of an address. A place that differs in one is no result.
    std::vector<std::string> address_names = {};
    std::string housenumber = {}; ///< a street passes without it
    std::string postcode = {};    ///< so does a place that has none

    /// Finds the places within `radius` of this point, nearest first, and takes no text.
    std::optional<Location> at = {};
    double radius = 1000;
    bool sorts_by_distance = true;

    /// Puts the places near this point first among those that match equally well.
    std::optional<Location> near = {};
    double near_metres = 5000;   ///< the distance at which half of that advantage is left
    double nearness_share = 0.6; ///< how much nearness counts against importance, from 0 to 1

    std::vector<Box> boxes = {};
    std::vector<Layer> layers = {};
    std::vector<std::string> country_codes = {};
    std::vector<std::vector<KindTest>> kinds = {}; ///< a place must pass one test of each list
    std::vector<KindTest> other_than = {};

    size_t limit = 10;
    bool joins_twins = true; ///< gives a street or a stop once for each town
};

struct FoundPlace {
    Place place;
    Location point = {};                 ///< of its points, the nearest to the one that was asked about
    std::optional<double> distance = {}; ///< from there, in metres
    double score = 0;
};

} // namespace osmdex
