#pragma once

#include "base/time.hpp"
#include "input/input_file.hpp"
#include "osm/object_buffer.hpp"

#include <functional>

namespace osmdex {

/// What a file says about itself.
struct FileHeader {
    enum class Content { snapshot, history, changes };

    Content content = Content::snapshot;
    bool may_be_changes = false; ///< the format (OPL) cannot say whether it is a change file
    std::string generator;       ///< the program that wrote an XML file
    std::string feed_url;
    std::optional<int64_t> sequence;
    std::optional<Time> timestamp;
};

/// Limits on one object, far above what the OSM API allows.
namespace object_limits {
inline constexpr size_t tags = 100'000;
inline constexpr size_t members = 1'000'000; ///< nodes of a way, or members of a relation
inline constexpr size_t text_bytes = 1024;   ///< a key, value, role or user name
inline constexpr Id id = Id{1} << 56;
inline constexpr size_t source_bytes = size_t{64} << 20U; ///< the XML or OPL that describes it
} // namespace object_limits

/// Throws Refusal if the object is past a limit.
void check_limits(const Object& object);

/// Some files give the locations of nodes inside their ways. Adds such a node as State::implied, unless the location is
/// unknown.
void imply_node(Id id, Location location, ObjectBuffer& target);

/// Reads one OSM file, in the order of the file. Errors do not name it; callers add that with `naming_file`.
class OsmReader {
public:
    /// Appends the objects of one piece of the file to a buffer. Any thread may run it, at any later time.
    using Piece = std::function<void(ObjectBuffer&)>;

    virtual ~OsmReader() = default;

    /// Tells the format from the content. `input` must outlive the reader.
    static std::unique_ptr<OsmReader> open(const InputFile& input);

    /// The next few thousand objects, or an empty function at the end.
    virtual Piece next() = 0;

    /// How much of the file has been read.
    virtual uint64_t offset() const = 0;

    /// Complete once `next` has been called.
    FileHeader header;

protected:
    static constexpr size_t objects_per_piece = 4096;

    /// A Piece for objects that are parsed already; an empty function if there are none.
    static Piece piece_of(ObjectBuffer objects);
};

/// Whether the file says that it holds data, and not changes. OPL cannot say, unless by its name.
bool is_data_file(const InputFile& input);

/// Runs `work`, and puts the file's name before the message of any failure.
void naming_file(const std::string& name, const std::function<void()>& work);

std::unique_ptr<OsmReader> open_xml(const File& file);
std::unique_ptr<OsmReader> open_json(const File& file);
std::unique_ptr<OsmReader> open_opl(const File& file);
std::unique_ptr<OsmReader> open_pbf(const File& file);
std::unique_ptr<OsmReader> open_o5m(const File& file);

} // namespace osmdex
