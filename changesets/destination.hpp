#pragma once

#include "base/units.hpp"
#include "changesets/knowledge.hpp"

#include <memory>
#include <string>

namespace osmdex {

/// One of a changeset's files.
struct Publication {
    enum class Format { json, adiff };

    uint32_t changeset = 0;
    Format format = Format::json;
    std::string_view content;
    FileKnowledge knowledge;

    std::string name() const { return std::to_string(changeset) + (format == Format::json ? ".json" : ".adiff"); }
};

/// Where a run of changeset files goes. After a failure it is spent.
class Destination {
public:
    virtual ~Destination() = default;

    /// Writes the file whole, now or soon, unless one that knows more is there. Threads may call it at once.
    virtual void put(const Publication& file) = 0;

    /// Returns once all is stored, with the number of files that were left as they were.
    virtual uint64_t flush() = 0;
};

class RemoteFolder;

/// Whether a folder's files must survive a power cut by the time `flush` returns.
enum class Durability { synced, cached };

std::unique_ptr<Destination> folder_destination(const std::string& folder, Durability durability);
std::unique_ptr<Destination> bucket_destination(RemoteFolder& bucket, size_t uploads, Duration patience);

} // namespace osmdex
