// Writes copies of a sorted OSM file as one, each with its own ids and its own place.

#include <fmt/format.h>
#include <osmium/io/pbf_input.hpp>
#include <osmium/io/pbf_output.hpp>

#include <algorithm>
#include <vector>

namespace {

/// Real ids are below this, so copies do not overlap and the file stays sorted.
constexpr osmium::object_id_type id_step = osmium::object_id_type{1} << 34;

osmium::Location shifted(osmium::Location place, int copy) {
    constexpr int64_t half_turn = 1'800'000'000;
    constexpr int64_t step = 13'700'000;
    const int64_t x = (place.x() + half_turn + copy * step) % (2 * half_turn) - half_turn;
    return place.valid() && copy > 0 ? osmium::Location(x, int64_t{place.y()}) : place;
}

void shift(osmium::OSMObject& object, int copy) {
    const osmium::object_id_type offset = copy * id_step;
    if (object.id() < 0 || object.id() >= id_step) {
        throw std::runtime_error(fmt::format("the id {} is not from 0 to 2^34", object.id()));
    }
    object.set_id(object.id() + offset);
    if (object.type() == osmium::item_type::node) {
        auto& node = static_cast<osmium::Node&>(object);
        node.set_location(shifted(node.location(), copy));
    } else if (object.type() == osmium::item_type::way) {
        for (osmium::NodeRef& node : static_cast<osmium::Way&>(object).nodes()) {
            node.set_ref(node.ref() + offset);
        }
    } else {
        for (osmium::RelationMember& member : static_cast<osmium::Relation&>(object).members()) {
            member.set_ref(member.ref() + offset);
        }
    }
}

void tile(const std::string& input, int copies, const std::string& output) {
    const osmium::io::Header header = osmium::io::Reader(input, osmium::osm_entity_bits::nothing).header();
    osmium::io::Header written;
    written.set_has_multiple_object_versions(header.has_multiple_object_versions());
    // The least compression that still makes a usual file, as writing would otherwise take most of a benchmark's time.
    osmium::io::Writer writer(osmium::io::File(output, "pbf,pbf_compression_level=1"), written,
                              osmium::io::overwrite::allow);
    for (const auto type :
         {osmium::osm_entity_bits::node, osmium::osm_entity_bits::way, osmium::osm_entity_bits::relation}) {
        std::vector<osmium::memory::Buffer> buffers;
        osmium::io::Reader reader(input, type);
        while (buffers.emplace_back(reader.read())) {
        }
        buffers.pop_back();
        for (int copy = 0; copy < copies; ++copy) {
            for (const osmium::memory::Buffer& original : buffers) {
                osmium::memory::Buffer buffer(original.committed() + 64);
                buffer.add_buffer(original);
                buffer.commit();
                for (osmium::OSMObject& object : buffer.select<osmium::OSMObject>()) {
                    shift(object, copy);
                }
                writer(std::move(buffer));
            }
        }
    }
    writer.close();
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 4) {
        fmt::print(stderr, "usage: osmdex_tile INPUT.pbf COPIES OUTPUT.pbf\n");
        return 2;
    }
    try {
        tile(argv[1], std::stoi(argv[2]), argv[3]);
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "osmdex_tile: {}\n", error.what());
        return 1;
    }
}
