#include "input/osm_reader.hpp"

#include "base/stop.hpp"
#include "base/strings.hpp"

#include <cctype>

namespace osmdex {
namespace {

bool looks_like_opl(std::string_view text) {
    const bool typed = text.size() > 1 && std::string_view("nwrc").contains(text[0]);
    return text.starts_with('#') ||
           (typed && (std::isdigit(static_cast<unsigned char>(text[1])) != 0 || text[1] == '-'));
}

std::unique_ptr<OsmReader> open_by_content(const File& file) {
    ByteStream stream(file);
    const std::string_view start = stream.next();
    const std::string_view text = trim(without_byte_order_mark(start));
    if (text.empty()) {
        fail("the file is empty; download or copy it again");
    }
    // A PBF file begins with the size of a blob's header, which is small. Its first blob may be of any type.
    if (start.starts_with(std::string_view("\0\0", 2)) && start.contains("OSMHeader")) {
        if (!stream.compression().empty()) {
            fail("this is a PBF file inside a .{} file; unpack it first", stream.compression());
        }
        return open_pbf(file);
    }
    if (start.starts_with("\xff\xe0\x04o5")) {
        auto reader = open_o5m(file);
        reader->header.content =
            start.substr(5, 1) == "c" ? FileHeader::Content::changes : FileHeader::Content::snapshot;
        return reader;
    }
    if (text.starts_with('<') || start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
        return open_xml(file);
    }
    if (looks_like_opl(text)) {
        auto reader = open_opl(file);
        reader->header.may_be_changes = true;
        return reader;
    }
    if (text.starts_with('{')) {
        return open_json(file);
    }
    fail("not an OSM file; the formats are PBF, XML, JSON, o5m and OPL, plain or packed with gzip, bzip2, xz or zip");
}

} // namespace

void check_limits(const Object& object) {
    const auto check = [&](size_t size, size_t limit, std::string_view what) {
        if (size > limit) {
            fail<Refusal>("{} has more than the limit of {} {}", to_string(object.object_id()), limit, what);
        }
    };
    const auto check_id = [&](Id id) {
        if (id < -object_limits::id || id > object_limits::id) {
            fail<Refusal>("{}: the id {} is past the limit of 2^56", to_string(object.object_id()), id);
        }
    };
    check_id(object.id);
    check(object.tags.size(), object_limits::tags, "tags");
    check(object.nodes.size(), object_limits::members, "nodes");
    check(object.members.size(), object_limits::members, "members");
    check(object.user.size(), object_limits::text_bytes, "bytes in its user name");
    for (const Tag& tag : object.tags) {
        check(std::max(tag.key.size(), tag.value.size()), object_limits::text_bytes, "bytes in a key or value");
    }
    for (const Member& member : object.members) {
        check_id(member.id);
        check(member.role.size(), object_limits::text_bytes, "bytes in a role");
    }
}

void imply_node(Id id, Location location, ObjectBuffer& target) {
    if (location.known()) {
        Object& node = target.objects.emplace_back();
        node.id = id;
        node.state = State::implied;
        node.location = location;
        check_limits(node);
    }
}

std::unique_ptr<OsmReader> OsmReader::open(const InputFile& input) {
    auto reader = open_by_content(input.file);
    // XML and OPL have no mark for a history file, nor OPL for a change file.
    const std::string name = lower_case(Path(input.name).filename().string()) + ".";
    if (reader->header.content == FileHeader::Content::snapshot && name.contains(".osh.")) {
        reader->header.content = FileHeader::Content::history;
    } else if (name.contains(".osc.opl.") || name.contains(".osc.pbf.")) {
        reader->header.content = FileHeader::Content::changes;
    }
    return reader;
}

bool is_data_file(const InputFile& input) {
    FileHeader header;
    naming_file(input.name, [&] {
        const auto reader = OsmReader::open(input);
        reader->next();
        header = reader->header;
    });
    const bool is_named_as_data = lower_case(input.name).contains(".osm.opl");
    return header.content == FileHeader::Content::snapshot && (!header.may_be_changes || is_named_as_data);
}

OsmReader::Piece OsmReader::piece_of(ObjectBuffer objects) {
    if (objects.objects.empty()) {
        return nullptr;
    }
    return [parsed = std::make_shared<ObjectBuffer>(std::move(objects))](ObjectBuffer& target) {
        if (target.objects.empty()) {
            std::swap(target, *parsed);
        }
        for (const Object& object : parsed->objects) {
            target.add(object);
        }
    };
}

void naming_file(const std::string& name, const std::function<void()>& work) {
    try {
        work();
    } catch (const Interrupted&) {
        throw;
    } catch (const Refusal& error) {
        fail<Refusal>("{}: {}", name, error.what());
    } catch (const std::exception& error) {
        fail("{}: {}", name, error.what());
    }
}

} // namespace osmdex
