#pragma once

#include "base/file.hpp"
#include "changesets/info.hpp"

namespace osmdex {

/// How much a changeset's file knows. It is made of the changeset's own facts and no commit number, so it compares
/// across stores, and it is read from the file's content, so it survives any copy.
struct Knowledge {
    enum class Metadata { none, open, closed };

    Time last_edit = 0;
    int64_t edits = 0;
    int64_t whole_objects = 0; ///< see Changeset
    bool has_all_data = true;  ///< no old version or member is missing
    bool reaches_outside = false;
    Metadata metadata = Metadata::none;
    bool is_complete = true;

    /// Its numbers between spaces, in the order above.
    std::string text() const;

    bool operator==(const Knowledge&) const = default;
};

/// What a file that osmdex is about to write knows. Most files show all of that in their elements and metadata. One
/// that does not ends with a mark. Say a changeset creates two nodes and deletes one again: its file shows one edit,
/// and its mark says that there were three. So a file with both nodes, which is older, cannot replace it.
struct FileKnowledge {
    Knowledge whole;                     ///< what the mark says, if there is one
    Knowledge shown;                     ///< what a reader can tell without the mark
    std::vector<ObjectId> with_old_side; ///< the edited objects that have one, sorted

    static FileKnowledge of(const Changeset& changeset, const ChangesetInfo& info, bool incomplete);

    /// The text with which the file ends, after its last member or element.
    std::string json_ending() const;
    std::string xml_ending() const;
};

struct Publication;

/// Whether `stored`, which may be packed with gzip, has something that the file which would replace it lacks. A file
/// whose content is no changeset knows nothing. Throws if the file cannot be read, as it may well know more.
bool knows_more(const File& stored, const Publication& file);

} // namespace osmdex
