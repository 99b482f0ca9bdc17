#pragma once

#include "base/file.hpp"
#include "changesets/changeset.hpp"

namespace osmdex {

/// What the OSM API says about a changeset.
struct ChangesetInfo {
    using Pairs = std::vector<std::pair<std::string, std::string>>;

    Pairs attributes;
    Pairs tags;

    /// Empty if it has none of that name.
    std::string_view attribute(std::string_view name) const;
    bool is_closed() const { return attribute("open") == "false"; }

    /// As much as its edits tell: who, since when, and where.
    static ChangesetInfo from_edits(const Changeset& changeset);
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChangesetInfo, attributes, tags)

using InfoById = std::map<uint32_t, ChangesetInfo>;

/// Reads a reply of the API, or a file of the changeset feed.
InfoById read_changeset_infos(const File& file);

/// Whether the changeset's files must carry the `incomplete` mark.
bool is_incomplete(const Changeset& changeset, const ChangesetInfo& info, Time covered_from);

} // namespace osmdex
