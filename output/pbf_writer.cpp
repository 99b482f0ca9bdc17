#include "output/pbf_writer.hpp"

#include "base/error.hpp"

#include <osmium/builder/osm_object_builder.hpp>
#include <osmium/io/pbf_output.hpp>
#include <osmium/io/writer.hpp>
#include <sys/stat.h>

namespace osmdex {
namespace {

constexpr size_t buffer_bytes = size_t{1} << 20U;

osmium::io::Header header_at(Time time) {
    osmium::io::Header header;
    header.set("generator", "osmdex/" OSMDEX_VERSION);
    if (time > 0) {
        header.set("osmosis_replication_timestamp", format_time(time));
    }
    return header;
}

/// libosmium opens files only by name. Opening standard output anew would lose its place in a file, so that is `-`.
std::string name_for_osmium(const File& file) {
    struct stat own{};
    struct stat standard{};
    const bool is_standard_output = fstat(file.descriptor(), &own) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                                    own.st_dev == standard.st_dev && own.st_ino == standard.st_ino;
    return is_standard_output ? "-" : fmt::format("/proc/self/fd/{}", file.descriptor());
}

template <typename Builder>
void add_common(const Object& object, Builder& builder) {
    builder.set_id(object.id)
        .set_version(object.version)
        .set_timestamp(object.timestamp)
        .set_changeset(object.changeset)
        .set_uid(object.uid);
    builder.set_user(object.user.data(), static_cast<osmium::string_size_type>(object.user.size()));
    osmium::builder::TagListBuilder tags(builder);
    for (const Tag& tag : object.tags) {
        tags.add_tag(tag.key.data(), tag.key.size(), tag.value.data(), tag.value.size());
    }
}

} // namespace

struct PbfWriter::State {
    State(const File& file, Time time)
        : writer(osmium::io::File(name_for_osmium(file), "pbf"), header_at(time), osmium::io::overwrite::allow) {}

    static osmium::memory::Buffer new_buffer() { return osmium::memory::Buffer(2 * buffer_bytes); }

    osmium::io::Writer writer;
    osmium::memory::Buffer buffer = new_buffer();
};

PbfWriter::PbfWriter(const File& file, Time time) : m_state(std::make_unique<State>(file, time)) {}

PbfWriter::~PbfWriter() = default;

void PbfWriter::add(const Object& object) {
    osmium::memory::Buffer& buffer = m_state->buffer;
    if (object.type == Type::node) {
        osmium::builder::NodeBuilder node(buffer);
        node.set_location(object.location.known() ? osmium::Location(object.location.x, object.location.y)
                                                  : osmium::Location());
        add_common(object, node);
    } else if (object.type == Type::way) {
        osmium::builder::WayBuilder way(buffer);
        add_common(object, way);
        osmium::builder::WayNodeListBuilder nodes(way);
        std::ranges::for_each(object.nodes, [&](Id node) { nodes.add_node_ref(node); });
    } else {
        osmium::builder::RelationBuilder relation(buffer);
        add_common(object, relation);
        osmium::builder::RelationMemberListBuilder members(relation);
        for (const Member& member : object.members) {
            members.add_member(osmium::nwr_index_to_item_type(static_cast<unsigned>(member.type)), member.id,
                               member.role.data(), member.role.size());
        }
    }
    buffer.commit();
    if (buffer.committed() > buffer_bytes) {
        m_state->writer(std::exchange(buffer, State::new_buffer()));
    }
}

void PbfWriter::finish() {
    m_state->writer(std::move(m_state->buffer));
    m_state->writer.close();
}

} // namespace osmdex
