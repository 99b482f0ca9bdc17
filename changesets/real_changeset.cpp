#include "base/strings.hpp"
#include "changesets/formats.hpp"
#include "osm/properties.hpp"

namespace osmdex {
namespace {

void write_json_location(Location location, Text& out) {
    write_location(R"("lat":")", R"(","lon":")", "\"", location, out);
}

/// A way's own nodes have `refs`; a member's have none.
void write_json_nodes(Points points, std::span<const Id> refs, Text& out) {
    out << R"(,"nodes":[)";
    for (size_t i = 0, count = is_drawable(points) ? points.size() : 0; i < count; ++i) {
        if (i > 0 && refs.empty() && points[i].known()) {
            write_location(R"(,{"lat":")", R"(","lon":")", "\"}", points[i], out);
            continue;
        }
        out << (i == 0 ? "{" : ",{");
        if (!refs.empty()) {
            out << R"("ref":")" << refs[i] << (points[i].known() ? "\"," : "\"");
        }
        if (points[i].known()) {
            write_json_location(points[i], out);
        }
        out << '}';
    }
    out << ']';
}

void write_json_members(const Side& side, MemberWriter& members, Text& out) {
    out << R"(,"members":[)";
    members.write(side, out, [&](size_t i) {
        const Member& member = side.object->members[i];
        const Points points = side.member_points(i);
        out << (i == 0 ? "" : ",") << R"({"type":")" << name_of(member.type) << R"(","ref":")" << member.id
            << R"(","role":)" << Quoted{member.role};
        if (member.type == Type::node && points[0].known()) {
            write_json_location(points[0], out << ',');
        }
        write_json_nodes(points, {}, out);
        out << '}';
    });
    out << ']';
}

void write_json_side(const Element& element, const Side& side, MemberWriter& members, Text& out) {
    const Object& object = *side.object;
    out << R"({"id":")" << object.id << '"';
    if (object.type == Type::node && object.visible() && object.location.known()) {
        write_json_location(object.location, out << ',');
    }
    for_each_attribute(
        object, [&](std::string_view name, std::string_view value) { out << ",\"" << name << "\":" << Quoted{value}; });
    if (&side == &element.after && element.action != Action::create) {
        write_json_side(element, element.before, members,
                        out << (element.indirect ? R"(,"indirect":"true","old":)" : R"(,"old":)"));
    }
    out << R"(,"action":")" << name_of(element.action) << R"(","type":")" << name_of(object.type) << R"(","tags":{)";
    const RepeatedKeys repeated(object.tags);
    for (size_t i = 0; object.visible() && i < object.tags.size(); ++i) {
        if (!repeated.at(i)) {
            out << (i == 0 ? "" : ",") << Quoted{object.tags[i].key} << ':' << Quoted{object.tags[i].value};
        }
    }
    out << '}';
    if (object.type == Type::way) {
        write_json_nodes(side.points, object.nodes, out);
    } else if (object.type == Type::relation) {
        write_json_members(side, members, out);
    }
    out << '}';
}

/// As JavaScript prints a number, which is what readers of these files have always had.
std::string as_script_number(std::string_view text) {
    const auto number = parse_number<double>(text);
    if (!number || *number == 0) {
        return number ? "0" : std::string(text);
    }
    if (std::abs(*number) < 1e-6) {
        return fmt::format("{:.0f}e-7", *number * 1e7);
    }
    Text degrees;
    return (degrees << Degrees{Location::from_degrees(*number, 0).x}).str();
}

void write_json_metadata(const ChangesetReport& report, Text& out) {
    const ChangesetInfo& info = report.info;
    out << '{';
    for (const auto& [name, value] : info.attributes) {
        out << Quoted{name} << ':'
            << Quoted{name.ends_with("_lat") || name.ends_with("_lon") ? as_script_number(value) : value} << ',';
    }
    if (!info.attribute("min_lon").empty()) {
        out << R"("bbox":{)";
        for (Separator comma;
             const auto& [side, name] :
             {std::pair{"left", "min_lon"}, {"bottom", "min_lat"}, {"right", "max_lon"}, {"top", "max_lat"}}) {
            out << comma << Quoted{side} << ':' << Quoted{as_script_number(info.attribute(name))};
        }
        out << "},";
    }
    out << (report.incomplete ? R"("incomplete":true,"tag":[)" : R"("tag":[)");
    for (Separator comma; const auto& [key, value] : info.tags) {
        out << comma << R"({"k":)" << Quoted{key} << R"(,"v":)" << Quoted{value} << '}';
    }
    out << "]}";
}

} // namespace

void write_real_changeset(const ChangesetReport& report, Text& out) {
    out << R"({"elements":[)";
    for (Separator comma; const Element& element : report.changeset.elements) {
        MemberWriter members;
        write_json_side(element, element.after, members, out << comma);
    }
    write_json_metadata(report, out << R"(],"metadata":)");
    out << report.knowledge.json_ending();
}

} // namespace osmdex
