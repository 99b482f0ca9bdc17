#include "store/database/layers.hpp"

#include <algorithm>

namespace osmdex {
namespace {

SegmentLayer::const_iterator first_reaching(const SegmentLayer& layer, std::string_view key) {
    return std::ranges::partition_point(layer, [&](const auto& segment) { return segment->info().last_key < key; });
}

} // namespace

uint64_t size_of(const SegmentLayer& layer) {
    uint64_t size = 0;
    for (const auto& segment : layer) {
        size += segment->info().file_size();
    }
    return size;
}

std::optional<std::string> key_before(const Layers& layers, std::string_view key) {
    std::optional<std::string> last;
    for (const SegmentLayer& layer : layers) {
        const auto segment = first_reaching(layer, key);
        if (segment != layer.end()) {
            last = std::max(last, (*segment)->key_before(key));
        }
        if (segment != layer.begin()) {
            last = std::max(last, std::optional(segment[-1]->info().last_key));
        }
    }
    return last;
}

void LayerCursor::InLayer::seek(std::string_view key) {
    const auto found = first_reaching(*layer, key);
    segment = found != layer->end() ? found->get() : nullptr;
    if (segment != nullptr) {
        position = segment->seek(key);
    }
}

void LayerCursor::InLayer::next() {
    if (position.index + 1 < position.leaf->entries.size()) {
        ++position.index;
    } else {
        seek(std::string(entry().key) + '\0');
    }
}

LayerCursor::LayerCursor(std::span<const SegmentLayer> layers, std::string_view from) : m_in_layers(layers.size()) {
    for (size_t i = 0; i < layers.size(); ++i) {
        m_in_layers[i].layer = &layers[i];
        m_in_layers[i].seek(from);
    }
    find_newest();
}

void LayerCursor::find_newest() {
    m_newest = nullptr;
    for (InLayer& in_layer : m_in_layers) {
        if (in_layer.segment != nullptr && (m_newest == nullptr || in_layer.entry().key < key())) {
            m_newest = &in_layer;
        }
    }
}

std::optional<std::string> LayerCursor::value() const {
    const auto& target = m_newest->entry().target;
    return target ? std::optional(m_newest->segment->read(*target)) : std::nullopt;
}

void LayerCursor::next() {
    for (InLayer& in_layer : m_in_layers) {
        if (&in_layer != m_newest && in_layer.segment != nullptr && in_layer.entry().key == key()) {
            in_layer.next();
        }
    }
    m_newest->next();
    find_newest();
}

} // namespace osmdex
