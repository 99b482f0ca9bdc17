#pragma once

#include "osm/dataset.hpp"
#include "osm/moment.hpp"

namespace osmdex {

/// A view of a dataset that skips the blocks which hold none of the wanted objects.
class BlocksWith : public Dataset {
public:
    using TextTest = std::function<bool(std::string_view)>;

    /// It also skips the blocks whose text fails `may_be_wanted`.
    BlocksWith(const Dataset& data, std::optional<std::vector<ObjectId>> objects, TextTest may_be_wanted = {})
        : Dataset(0), m_data(data), m_objects(std::move(objects)), m_may_be_wanted(std::move(may_be_wanted)) {}

    bool wants(ObjectId object) const { return !m_objects || std::ranges::binary_search(*m_objects, object); }

    std::optional<Id> find_block(Type type, Id from) const override {
        if (!m_objects) {
            return m_data.find_block(type, from);
        }
        const auto next = std::ranges::lower_bound(*m_objects, ObjectId{type, from});
        return next != m_objects->end() && next->type == type ? m_data.find_block(type, next->id) : std::nullopt;
    }
    std::string block_bytes(Type type, Id last) const override { return m_data.block_bytes(type, last); }
    uint64_t version_count(Type type) const override { return m_data.version_count(type); }
    size_t blocks_per_job(Type type) const override { return m_data.blocks_per_job(type); }
    bool is_worth_decoding(std::string_view bytes) const override { return !m_may_be_wanted || m_may_be_wanted(bytes); }

private:
    const Dataset& m_data;
    std::optional<std::vector<ObjectId>> m_objects; ///< sorted; if unset, every object is wanted
    TextTest m_may_be_wanted;
};

/// A dataset as it stood at one moment: each object has the version that was in force then as its last.
class DatasetAt : public Dataset {
public:
    DatasetAt(const Dataset& data, Moment moment) : m_data(data), m_moment(moment) {}

    std::optional<Id> find_block(Type type, Id from) const override { return m_data.find_block(type, from); }
    std::string block_bytes(Type type, Id last) const override;
    uint64_t version_count(Type type) const override { return m_data.version_count(type); }
    size_t blocks_per_job(Type type) const override { return m_data.blocks_per_job(type); }

private:
    const Dataset& m_data;
    Moment m_moment;
};

} // namespace osmdex
