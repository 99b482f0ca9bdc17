// Writes copies of a sorted OSM file as one, each moved to the east of the last. The copies take turns for runs of ids:
// short runs are like the planet, where mappers all over the world draw ids from one counter. Of a change file, it
// writes only the changes to the first copy.

#include <algorithm>
#include <fmt/format.h>
#include <osmium/io/pbf_input.hpp>
#include <osmium/io/pbf_output.hpp>
#include <osmium/io/xml_input.hpp>
#include <osmium/io/xml_output.hpp>
#include <vector>

namespace {

struct Tiling {
    int copies = 1;
    osmium::object_id_type run = 1;

    osmium::object_id_type new_id(osmium::object_id_type id, int copy) const {
        if (id < 0) {
            throw std::runtime_error(fmt::format("the id {} is negative", id));
        }
        return (id / run * copies + copy) * run + id % run;
    }
};

osmium::Location shifted(osmium::Location place, int copy) {
    constexpr int64_t half_turn = 1'800'000'000;
    constexpr int64_t step = 13'700'000;
    const int64_t x = (place.x() + half_turn + copy * step) % (2 * half_turn) - half_turn;
    return place.valid() && copy > 0 ? osmium::Location(x, int64_t{place.y()}) : place;
}

void shift(osmium::OSMObject& object, const Tiling& tiling, int copy) {
    object.set_id(tiling.new_id(object.id(), copy));
    if (object.type() == osmium::item_type::node) {
        auto& node = static_cast<osmium::Node&>(object);
        node.set_location(shifted(node.location(), copy));
    } else if (object.type() == osmium::item_type::way) {
        for (osmium::NodeRef& node : static_cast<osmium::Way&>(object).nodes()) {
            node.set_ref(tiling.new_id(node.ref(), copy));
        }
    } else {
        for (osmium::RelationMember& member : static_cast<osmium::Relation&>(object).members()) {
            member.set_ref(tiling.new_id(member.ref(), copy));
        }
    }
}

void tile(const std::string& input, const Tiling& tiling, const std::string& output) {
    const osmium::io::Header header = osmium::io::Reader(input, osmium::osm_entity_bits::nothing).header();
    const bool is_change = osmium::io::File(input).is_true("xml_change_format");
    osmium::io::Header written;
    written.set_has_multiple_object_versions(header.has_multiple_object_versions());
    // The least compression that still makes a usual file, as writing would otherwise take most of a benchmark's time.
    osmium::io::Writer writer(osmium::io::File(output, is_change ? "osc" : "pbf,pbf_compression_level=1"), written,
                              osmium::io::overwrite::allow);
    const osmium::memory::Buffer original = osmium::io::read_file(input);
    osmium::memory::Buffer scratch(1024, osmium::memory::Buffer::auto_grow::yes);
    const auto objects = original.select<osmium::OSMObject>();
    for (auto first = objects.begin(), end = first; first != objects.end(); first = end) {
        end = std::find_if(first, objects.end(), [&](const osmium::OSMObject& object) {
            return object.type() != first->type() || object.id() / tiling.run != first->id() / tiling.run;
        });
        for (int copy = 0; copy < (is_change ? 1 : tiling.copies); ++copy) {
            std::for_each(first, end, [&](const osmium::OSMObject& object) {
                scratch.clear();
                osmium::OSMObject& moved = scratch.add_item(object);
                shift(moved, tiling, copy);
                writer(moved);
            });
        }
    }
    writer.close();
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 5) {
        fmt::print(stderr, "usage: osmdex_tile INPUT COPIES IDS_IN_A_RUN OUTPUT\n");
        return 2;
    }
    try {
        tile(argv[1], {std::stoi(argv[2]), std::stoll(argv[3])}, argv[4]);
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "osmdex_tile: {}\n", error.what());
        return 1;
    }
}
