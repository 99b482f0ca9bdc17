#pragma once

#include "base/file.hpp"
#include "base/varint.hpp"

#include <memory>
#include <optional>
#include <vector>

/// A segment is a file of keys and values in the order of the keys. It is written once, and never changed.
///
/// Its index is a tree of pages. Whatever points to a page or a value also holds the checksum of those bytes, so no
/// byte is used before it has been checked.
namespace osmdex {

/// Some bytes of a segment.
struct Stretch {
    uint64_t offset = 0;
    uint64_t size = 0;
    uint32_t checksum = 0;

    static Stretch read(VarintReader& in);
    void write(VarintWriter& out) const;
};

/// All that is needed to open a segment and to trust it.
struct SegmentInfo {
    std::string name; ///< of its file
    std::string last_key;
    Stretch root; ///< the top page, with which the file ends

    uint64_t file_size() const { return root.offset + root.size; }
};

/// A page of the index. An entry of a leaf points to a value. Any other points to a page, and has that page's last key.
struct IndexPage {
    struct Entry {
        std::string_view key;
        /// Nothing for a key that was erased, which hides that key in older segments.
        std::optional<Stretch> target;
    };

    /// A key's first 16 bytes as numbers, which are quicker to compare.
    using KeyStart = std::pair<uint64_t, uint64_t>;

    std::string bytes;
    bool is_leaf = true;
    std::vector<Entry> entries;
    std::vector<KeyStart> key_starts;

    /// The place of the first entry whose key is not below `key`.
    size_t lower_bound(std::string_view key) const;
};

uint32_t checksum_of(std::string_view bytes);
/// Throws Damage that names the file, and says what to do.
[[noreturn]] void fail_as_damaged(const Path& file, std::string_view cause);

/// An open segment. It stays readable after its file is deleted. Any number of threads may read it, without a lock.
class Segment {
public:
    Segment(File file, Path path, SegmentInfo info);

    const SegmentInfo& info() const { return m_info; }

    struct Position {
        std::shared_ptr<const IndexPage> leaf;
        size_t index = 0;
    };
    /// The first entry whose key is not below `key`, which must not be above the segment's last.
    Position seek(std::string_view key) const;
    /// The last key below `key`.
    std::optional<std::string> key_before(std::string_view key) const;
    /// Throws if the bytes are not those that were written.
    std::string read(const Stretch& stretch) const;
    /// Reads every byte of the file, and so throws if any is damaged.
    void check() const;
    void sync() const { m_file.sync(); }

private:
    std::shared_ptr<const IndexPage> page(const Stretch& stretch) const;
    void check_below(const Stretch& stretch) const;

    SegmentInfo m_info;
    Path m_path;
    File m_file;
    uint64_t m_serial; ///< tells it from all others that this process has opened
};

/// Writes one segment, from entries in the order of their keys.
class SegmentWriter {
public:
    SegmentWriter(File file, std::string name) : m_file(std::move(file)) { m_info.name = std::move(name); }

    /// No value stands for a key that was erased.
    void add(std::string_view key, std::optional<std::string_view> value);
    uint64_t size() const { return m_written + m_buffer.size(); }
    /// There must be an entry. The file is not yet safe from a power cut.
    SegmentInfo finish();

private:
    struct OpenPage {
        Text bytes;
        size_t entries = 0;
    };

    Stretch append(std::string_view bytes);
    void add_entry(size_t level, const std::optional<Stretch>& target);
    Stretch close_page(size_t level);
    void flush();

    File m_file;
    SegmentInfo m_info;
    uint64_t m_written = 0;
    std::string m_buffer;
    std::vector<OpenPage> m_pages; ///< one for each level of the tree, from the leaves up
};

} // namespace osmdex
