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
    Time newest_edit() const { return m_newest_edit; }

private:
    struct Entry {
        Id first;
        Id last;
        uint64_t offset;
        uint64_t order; ///< in the input
        uint32_t size;
        uint32_t versions;
    };

    /// Objects on their way into blocks.
    struct Packer;

    void read_file(const InputFile& input, Progress& progress);
    /// Both return blocks that are sorted and apart.
    std::vector<Entry> merge(Type type, std::vector<Entry> entries, Progress& progress);
    std::vector<Entry> merge_once(Type type, std::vector<Entry> entries, Progress& progress);
    Entry keep(const Block& block);
    void note_counts(Packer& packer);
    std::string bytes_of(const Entry& entry) const;

    Scratch m_bytes;
    PerType<std::vector<Entry>> m_entries;
    FileHeader m_header;
    size_t m_files_read = 0;
    bool m_keep_history = false;
    Time m_newest_edit = 0;
    uint64_t m_duplicates = 0;
    uint64_t m_checksum = 0;
};

} // namespace osmdex
