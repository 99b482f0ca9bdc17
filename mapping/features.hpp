#pragma once

#include "base/context.hpp"
#include "filter/filter.hpp"
#include "geometry/shape.hpp"
#include "geometry/shape_builder.hpp"
#include "mapping/tag_fields.hpp"
#include "osm/member_index.hpp"

namespace osmdex {

/// Which objects get a document.
struct Selection {
    bool skip_untagged = false;
    Filter filter = {};

    /// False if the object is left out whatever its shape.
    bool admits(const Object& object) const {
        return object.visible() && !(skip_untagged && object.tags.empty()) && filter.decide(object) != false;
    }

    /// The object's shape, which holds until the builder's next one; null if the object gets no document.
    const Shape* shape_if_kept(const Object& object, ShapeBuilder& builder, Members& members) const {
        if (!admits(object)) {
            return nullptr;
        }
        const Shape& shape = builder.build(object, members);
        return filter.is_empty() || filter.matches({object, Measured(shape)}) ? &shape : nullptr;
    }
};

/// What became of the objects of one type.
struct Tally {
    uint64_t read = 0;
    uint64_t written = 0;
    std::array<uint64_t, all_issues.size()> by_issue{};

    uint64_t& with(Issue issue) { return by_issue.at(static_cast<size_t>(issue)); }
    Tally& operator+=(const Tally& other);
};

/// The latest state of a dataset as objects with shapes.
class Features {
public:
    /// Appends the text for one feature.
    using Encoder = std::function<void(const Object&, const Shape&, Text&)>;

    /// Reads `data` once, to index its members and count its keys.
    Features(const Dataset& data, Selection selection);

    const KeyCounts& key_counts() const { return m_key_counts; }

    /// How many objects of the type may be selected.
    uint64_t candidates(Type type) const { return m_candidates[type]; }
    uint64_t candidates() const;

    /// Builds and encodes the selected objects of a type on all cores, each with its own copy of `encoder`.
    /// `sink` gets the text in the order of ids.
    Tally encode(Type type, const Encoder& encoder, const std::function<void(std::string_view)>& sink) const;

private:
    void count(std::span<const Object> objects);

    const Dataset& m_data;
    Selection m_selection;
    std::mutex m_mutex;
    KeyCounts m_key_counts;
    PerType<uint64_t> m_candidates{};
    std::optional<MemberIndex> m_members;
};

} // namespace osmdex
