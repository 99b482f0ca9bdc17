#pragma once

#include "base/progress.hpp"
#include "base/scratch.hpp"
#include "io/osm_reader.hpp"
#include "osm/block.hpp"
#include "osm/dataset.hpp"

namespace osmdex {

/// OSM data files, read once and kept in scratch space: sorted, without duplicates, and open to random access.
/// Of history files every version is kept; otherwise only an object's newest.
class SortedInput : public Dataset {
public:
    SortedInput(const std::vector<InputFile>& inputs, Progress& progress);

    std::optional<Id> find_block(Type type, Id from) const override;
    void read_block(Type type, Id last, ObjectBuffer& buffer) const override;
    uint64_t version_count(Type type) const override;

    /// A block as it is stored.
    std::string block_bytes(Type type, Id last) const;

    /// What the files say about themselves, as far as they agree. Its timestamp is the earliest.
    const FileHeader& header() const { return m_header; }

    /// The same for the same objects in the same order.
    uint64_t checksum() const { return m_checksum; }
    /// The time of the newest edit; 0 if there are no timestamps.
    Time newest_edit() const { return m_newest_edit.time; }

    /// Throws if the data's place in time is not what it seems: if an edit is dated in the future, or if some files
    /// hold a history and others do not. Only the latest state of such data is right.
    void require_one_timeline() const;

private:
    struct Entry {
        Id first;
        Id last;
        uint64_t offset;
        uint64_t order; ///< in the input
        uint32_t size;
        uint32_t versions;
        uint32_t superseded = 0;   ///< versions that another one follows
        uint32_t without_past = 0; ///< objects whose versions begin after version 1
        bool has_repeats = false;  ///< some object is there more than once
    };

    struct DatedObject {
        Time time = 0;
        ObjectId object;
    };

    /// Objects on their way into blocks.
    struct Packer;

    using Entries = PerType<std::vector<Entry>>;

    void add_file(const InputFile& input, Progress& progress);

    /// Reads all versions into blocks, which may overlap.
    Entries read_file(OsmReader& reader, Progress& progress);
    void add_header(FileHeader header, const std::string& name);
    void drop_superseded(Type type, std::vector<Entry>& entries);
    /// Both return blocks that are sorted and apart.
    std::vector<Entry> merge(Type type, std::vector<Entry> entries, Progress& progress);
    std::vector<Entry> merge_once(Type type, std::vector<Entry> entries, Progress& progress);
    /// Moves the packer's blocks to scratch space, and lists them in `entries`.
    void keep(Packer& packer, const std::function<void(Type, const Entry&)>& list);
    std::string bytes_of(const Entry& entry) const;

    Scratch m_bytes;
    Entries m_entries;
    FileHeader m_header;
    std::string m_history_file; ///< the name of one, if any was read
    std::string m_plain_file;   ///< likewise
    bool m_keep_history = true;
    DatedObject m_newest_edit;
    std::string m_newest_file;
    uint64_t m_duplicates = 0;
    uint64_t m_checksum = 0;
};

} // namespace osmdex
