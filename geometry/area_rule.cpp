#include "geometry/area_rule.hpp"

#include "base/strings.hpp"
#include <unordered_map>

namespace osmdex {
namespace {

struct AreaKey {
    enum Sense { all_but, only };

    Sense sense = all_but;
    std::vector<std::string_view> values;
};

// This follows the presets of the editor iD: a key makes an area, but for those of its values that iD also draws as a
// line. docs/documents.md lists the few values that stay areas here although iD offers a line.
const std::unordered_map<std::string_view, AreaKey>& area_keys() {
    static const auto keys = [] {
        std::unordered_map<std::string_view, AreaKey> table;
        const auto add = [&](std::string_view key, AreaKey::Sense sense, std::string_view values) {
            table[key] = {sense, split(values, ' ')};
        };
        using enum AreaKey::Sense;
        add("advertising", all_but, "billboard poster_box sign totem");
        add("aerialway", only, "station");
        add("aeroway", all_but, "jet_bridge parking_position runway taxiway");
        add("amenity", all_but, "bench weighbridge");
        add("attraction", all_but, "dark_ride log_flume river_rafting summer_toboggan train water_slide");
        add("barrier", only, "border_control toll_booth");
        add("emergency", all_but, "designated destination official private yes"); // those say who may use a road
        add("golf", all_but, "cartpath hole path");
        add("highway", only, "elevator rest_area services");
        add("indoor", all_but, "wall yes");
        add("leisure", all_but, "slipway track");
        add("man_made", all_but,
            "breakwater carpet_hanger ceremonial_gate crane cutline dyke embankment gantry geoglyph "
            "goods_conveyor groyne pier pipeline piste:halfpipe quay video_wall yes");
        add("military", all_but, "trench");
        add("natural", all_but, "arch arete cliff coastline ridge tree_row valley");
        add("piste:type", all_but, "connection downhill hike ice_skate nordic ski_jump skitour sled sleigh");
        add("playground", all_but,
            "activitypanel baby_swing balancebeam basketswing bridge climbingwall hopscotch "
            "horizontal_bar platform rope_traverse seesaw slide structure swing tunnel_tube water wobble_bridge "
            "zipwire");
        add("power", all_but, "cable line minor_line portal");
        add("railway", only, "platform roundhouse signal_box station traverser turntable ventilation_shaft wash");
        add("roller_coaster", all_but, "support track");
        add("traffic_calming", only, "island");
        add("waterway", all_but,
            "canal ditch drain fairway fish_pass flowline lock_gate pressurised river stream tidal_channel weir");
        for (const std::string_view key : split(
                 "allotments animal area area:highway boundary bridge:support building "
                 "building:part cemetery club community_centre craft education healthcare historic industrial "
                 "landuse office place police polling_station public_transport residential ruins shop telecom tourism",
                 ' ')) {
            table[key] = {};
        }
        return table;
    }();
    return keys;
}

/// A `disused:amenity` has the shape that it had as an `amenity`.
std::string_view without_life_cycle(std::string_view key) {
    constexpr std::array stages{"abandoned", "construction", "demolished", "destroyed", "dismantled", "disused",
                                "planned",   "proposed",     "razed",      "removed",   "was"};
    const size_t colon = key.find(':');
    return colon != std::string_view::npos && std::ranges::contains(stages, key.substr(0, colon))
               ? key.substr(colon + 1)
               : key;
}

bool makes_area(const Tag& tag) {
    const auto rule = area_keys().find(without_life_cycle(tag.key));
    if (rule == area_keys().end() || tag.value == "no") {
        return false;
    }
    return std::ranges::contains(rule->second.values, tag.value) == (rule->second.sense == AreaKey::only);
}

} // namespace

Kind mapped_kind(const Object& object) {
    if (object.type == Type::node) {
        return Kind::point;
    }
    if (object.type == Type::way) {
        return is_closed_way(object) && std::ranges::any_of(object.tags, makes_area) && object.tag("area") != "no"
                   ? Kind::polygon
                   : Kind::line;
    }
    const auto type = object.tag("type");
    return type == "multipolygon" || type == "boundary" ? Kind::polygon : Kind::other;
}

bool is_route(const Object& object) {
    const auto type = object.type == Type::relation ? object.tag("type") : std::nullopt;
    return type == "route" || type == "route_master" || type == "superroute";
}

} // namespace osmdex
