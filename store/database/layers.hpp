#pragma once

#include "store/database/segment.hpp"

#include <span>

namespace osmdex {

/// Segments in the order of their keys, with no key in two of them.
using SegmentLayer = std::vector<std::shared_ptr<const Segment>>;
/// A database's content, newest layer first. What a layer has for a key hides what older ones have.
using Layers = std::vector<SegmentLayer>;

uint64_t size_of(const SegmentLayer& layer);
/// The last key below `key` that any layer has, even as erased.
std::optional<std::string> key_before(const Layers& layers, std::string_view key);

/// Goes through the keys of several layers in order, and shows the newest entry for each.
class LayerCursor {
public:
    /// Begins at the first key that is not below `from`. The layers must outlive it.
    LayerCursor(std::span<const SegmentLayer> layers, std::string_view from);

    bool at_end() const { return m_newest == nullptr; }
    /// It holds until `next`.
    std::string_view key() const { return m_newest->entry().key; }
    bool is_erased() const { return !m_newest->entry().target; }
    /// Nothing if the key is erased.
    std::optional<std::string> value() const;
    void next();

private:
    /// Where the cursor stands in one layer.
    struct InLayer {
        const SegmentLayer* layer = nullptr;
        const Segment* segment = nullptr; ///< null past the layer's end
        Segment::Position position;

        const IndexPage::Entry& entry() const { return position.leaf->entries[position.index]; }
        void seek(std::string_view key);
        void next();
    };

    void find_newest();

    std::vector<InLayer> m_in_layers;
    InLayer* m_newest = nullptr;
};

} // namespace osmdex
