#pragma once

#include "base/context.hpp"
#include "base/scratch.hpp"
#include "input/osm_reader.hpp"
#include "input/past_counts.hpp"
#include "osm/block.hpp"
#include "osm/dataset.hpp"

namespace osmdex {

/// OSM data files, read once and kept in scratch space: sorted, without duplicates, and open to random access.
/// Of history files every version is kept; otherwise only an object's newest.
class SortedInput : public Dataset {
public:
    explicit SortedInput(const std::vector<InputFile>& inputs);

    std::optional<Id> find_block(Type type, Id from) const override;
    std::string block_bytes(Type type, Id last) const override;
    uint64_t version_count(Type type) const override;

    /// What is known of one of the files.
    struct FileSummary {
        std::string name;
        FileHeader header; ///< its `content` is what the file turned out to hold
        Time newest_edit = 0;
        Box box = {}; ///< around its nodes
        PerType<Id> highest_ids = {};
        uint64_t checksum = 0;
    };
    const std::vector<FileSummary>& files() const { return m_files; }

    /// The objects of one file alone. The result must not outlive this.
    std::unique_ptr<Dataset> objects_of_file(size_t index) const;

    /// Whether any file holds a history.
    bool has_history() const { return m_keep_history; }

    /// A hash of what was read, which is the same for the same objects in the same order.
    uint64_t checksum() const;
    /// The time of the newest edit; 0 if there are no timestamps.
    Time newest_edit() const { return m_newest_edit.time; }

    /// The time from which the history is complete; 0 if it has all the past. If any file is a plain extract, that is
    /// the time of the newest edit.
    Time whole_from() const { return m_plain_file.empty() ? m_whole_from : std::max<Time>(newest_edit(), 1); }

    /// Throws if an edit is dated in the future.
    void require_past_edits() const;

    /// Throws if some files hold a history and others do not, so that the history could not be kept.
    void require_unmixed() const;

private:
    struct Entry {
        Id first;
        Id last;
        uint64_t offset;
        uint64_t order; ///< sorts blocks in the order in which they were read
        uint32_t size;
        uint32_t versions;
        PastCounts<uint16_t> past = {}; ///< in 16 bits to save memory, as the planet has ten million blocks
    };

    struct DatedObject {
        Time time = 0;
        ObjectId object;
    };

    /// Objects on their way into blocks.
    struct Packer;
    class View;

    using Entries = PerType<std::vector<Entry>>;

    void add_file(const InputFile& input);

    /// Reads all versions into blocks, which may overlap.
    Entries read_file(OsmReader& reader, FileSummary& summary);
    /// Whether a file is a history, by its header or else by its versions. Logs it if the header did not say so, or if
    /// early versions are missing; in that case it also raises `m_whole_from`.
    bool is_history(const std::string& name, const FileHeader& header, const PastCounts<uint64_t>& past);

    void drop_superseded(Type type, std::vector<Entry>& entries);
    /// Both return blocks in the order of ids, with no id in two of them.
    std::vector<Entry> merge(Type type, std::vector<Entry> entries);
    std::vector<Entry> merge_once(Type type, std::vector<Entry> entries);
    /// Moves the packer's blocks to scratch space, and calls `list` with each.
    void keep(Packer& packer, const std::function<void(Type, const Entry&)>& list);
    static std::optional<Id> find_block(const std::vector<Entry>& entries, Id from);
    static uint64_t version_count(const std::vector<Entry>& entries);
    std::string block_bytes(const std::vector<Entry>& entries, Id last) const;
    std::string bytes_of(const Entry& entry) const;

    Scratch m_bytes;
    Entries m_entries;
    std::vector<FileSummary> m_files;
    std::vector<Entries> m_entries_by_file; ///< empty if there is only one file
    std::string m_history_file;             ///< the name of a history file, if any was read
    std::string m_plain_file;               ///< the name of a file without history, if any was read
    bool m_keep_history = true;
    Time m_whole_from = 0;
    DatedObject m_newest_edit;
    std::string m_newest_file;
    uint64_t m_duplicates = 0;
};

} // namespace osmdex
