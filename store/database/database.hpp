#pragma once

#include "store/database/layers.hpp"

#include <functional>
#include <mutex>

namespace osmdex {

/// The files of a sorted map: segments, and a small *head* that lists them. A change is made by writing new segments
/// and then replacing the head. So a reader writes nothing, takes no lock and holds up no one.
class Database {
public:
    /// A larger layer is cut into several, which bounds the room that a merge needs on the disk.
    static constexpr uint64_t default_segment_size = uint64_t{1} << 30U;

    /// `find_head` is asked before each read, so that a reader follows when the whole database is replaced. The names
    /// of the segments begin with that of the head.
    explicit Database(std::function<Path()> find_head, uint64_t segment_size = default_segment_size)
        : m_find_head(std::move(find_head)), m_segment_size(segment_size) {}

    /// Makes the head of an empty database.
    static void create(const Path& head);

    /// The content as it is now. The result stays readable, whatever is written or deleted later.
    Layers open_layers() const;

    // The rest is for the one process that may write.

    /// Waits for any other thread that writes.
    std::unique_lock<std::mutex> lock_for_writing() const { return std::unique_lock(m_writing); }

    /// Takes entries in the order of their keys. No value stands for an erased key.
    using AddEntry = std::function<void(std::string_view key, std::optional<std::string_view> value)>;
    /// Writes what `fill` adds to new files, which count for nothing until they are published.
    SegmentLayer write_layer(const std::function<void(const AddEntry&)>& fill) const;

    /// Merges small ones among the first `unpublished` layers, and returns how many of those are left.
    size_t merge_unpublished(Layers& layers, size_t unpublished) const;

    /// Makes these layers the content, in one step that a crash cannot spoil. Small layers are merged on the way.
    void publish(Layers layers) const;
    /// Deletes the segments that the head does not list.
    void remove_unlisted() const;

private:
    void merge_into_next(Layers& layers, size_t count) const;
    void replace_head(const Layers& layers) const;

    std::function<Path()> m_find_head;
    uint64_t m_segment_size;
    mutable std::mutex m_writing;
};

} // namespace osmdex
