#pragma once

#include "base/context.hpp"
#include "mapping/document.hpp"
#include "mapping/tag_fields.hpp"
#include "osm/dataset_views.hpp"
#include "osm/object_reader.hpp"

namespace osmdex {

/// What became of the objects of one type.
struct Tally {
    uint64_t read = 0;
    uint64_t written = 0;
    std::array<uint64_t, all_issues.size()> by_issue{};

    uint64_t& with(Issue issue) { return by_issue.at(static_cast<size_t>(issue)); }
    Tally& operator+=(const Tally& other);
};

/// The documents of a dataset's latest state.
class AllDocuments {
public:
    /// Appends the text for one document. It may append nothing, and the document then does not count as written.
    using Encoder = std::function<void(const Document&, Text&)>;

    /// Reads `data` once, to index its members and count its keys. With `only`, a sorted list of the objects that may
    /// be wanted, it reads nothing yet, and later only what those need.
    AllDocuments(const Dataset& data, Selection selection, std::optional<std::vector<ObjectId>> only = std::nullopt);

    /// Makes the two counts below those of what the script leaves, if there is one. That takes a pass of its own.
    void count_scripted();

    /// Null with `only`.
    const LatestMembers* members() const { return m_members ? &*m_members : nullptr; }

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
    std::optional<BlocksWith> m_wanted;
    Selection m_selection;
    std::mutex m_mutex;
    KeyCounts m_key_counts;
    PerType<uint64_t> m_candidates{};
    std::optional<LatestMembers> m_members;
};

} // namespace osmdex
