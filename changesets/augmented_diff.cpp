#include "base/markup.hpp"
#include "changesets/formats.hpp"
#include "osm/properties.hpp"

namespace osmdex {
namespace {

Degrees padded(int32_t coordinate) {
    return {coordinate, Degrees::Decimals::seven};
}

void write_xml_location(Location location, Text& out) {
    if (location.known()) {
        write_location(R"( lat=")", R"(" lon=")", "\"", location, out);
    }
}

void write_xml_nodes(Points points, std::span<const Id> refs, Text& out) {
    for (size_t i = 0, count = is_drawable(points) ? points.size() : 0; i < count; ++i) {
        if (refs.empty() && points[i].known()) {
            write_location(R"(<nd lat=")", R"(" lon=")", "\"/>\n", points[i], out);
            continue;
        }
        out << "<nd";
        if (!refs.empty()) {
            out << R"( ref=")" << refs[i] << '"';
        }
        write_xml_location(points[i], out);
        out << "/>\n";
    }
}

void write_xml_members(const Side& side, MemberWriter& members, Text& out) {
    Box box;
    for (const Location point : side.points) {
        if (point.known()) {
            box.extend(point);
        }
    }
    if (!box.empty()) {
        out << R"(<bounds minlat=")" << padded(box.min.y) << R"(" minlon=")" << padded(box.min.x) << R"(" maxlat=")"
            << padded(box.max.y) << R"(" maxlon=")" << padded(box.max.x) << "\"/>\n";
    }
    if (side.object->type == Type::way) {
        write_xml_nodes(side.points, side.object->nodes, out);
    }
    members.write(side, out, [&](size_t i) {
        const Member& member = side.object->members[i];
        out << R"(<member type=")" << name_of(member.type) << R"(" ref=")" << member.id << R"(" role=")"
            << Escaped{member.role} << '"';
        if (member.type == Type::node) {
            write_xml_location(side.member_points(i)[0], out);
        }
        if (is_drawable(side.member_points(i))) {
            write_xml_nodes(side.member_points(i), {}, out << ">\n");
            out << "</member>\n";
        } else {
            out << "/>\n";
        }
    });
}

void write_xml_side(const Side& side, bool indirect, MemberWriter& members, Text& out) {
    const Object& object = *side.object;
    out << '<' << name_of(object.type) << R"( id=")" << object.id << '"';
    if (object.type == Type::node && object.visible()) {
        write_xml_location(object.location, out);
    }
    for_each_attribute(object, [&](std::string_view name, std::string_view value) {
        out << ' ' << name << "=\"" << Escaped{value} << '"';
    });
    out << (indirect ? R"( indirect="true")" : "");
    if (!object.visible() || (object.type == Type::node && object.tags.empty())) {
        out << "/>\n";
        return;
    }
    write_xml_members(side, members, out << ">\n");
    const RepeatedKeys repeated(object.tags);
    for (size_t i = 0; i < object.tags.size(); ++i) {
        if (!repeated.at(i)) {
            out << R"(<tag k=")" << Escaped{object.tags[i].key} << R"(" v=")" << Escaped{object.tags[i].value}
                << "\"/>\n";
        }
    }
    out << "</" << name_of(object.type) << ">\n";
}

} // namespace

void write_augmented_diff(const ChangesetReport& report, Text& out) {
    out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<osm version=\"0.6\" generator=\"osmdex\">\n"
           "<note>The data in this document is from www.openstreetmap.org, under the ODbL.</note>\n<changeset";
    // Without its tags, on which version 2 of OSMCha's parser would throw.
    for (const auto& [name, value] : report.info.attributes) {
        out << ' ' << name << "=\"" << Escaped{value} << '"';
    }
    out << (report.incomplete ? " incomplete=\"true\"/>\n" : "/>\n");
    for (const Element& element : report.changeset.elements) {
        out << R"(<action type=")" << name_of(element.action) << "\">\n";
        MemberWriter members;
        if (element.action == Action::create) {
            write_xml_side(element.after, false, members, out);
        } else {
            write_xml_side(element.before, false, members, out << "<old>\n");
            write_xml_side(element.after, element.indirect, members, out << "</old>\n<new>\n");
            out << "</new>\n";
        }
        out << "</action>\n";
    }
    out << report.knowledge.xml_ending();
}

} // namespace osmdex
