#pragma once

#include "replication/diff.hpp"
#include "store/editor.hpp"

namespace osmdex {

/// The sources whose region a location is in, or close to.
SourceNumbers sources_at(Location location, const Sources& sources, const Extent& extent);

/// Finds out from some diffs which of a store's sources they are for. It changes nothing in the store.
class EditSurvey {
public:
    explicit EditSurvey(StoreEditor& store) : m_store(store) {}

    /// `begins` is the time at which the diff's period begins, or 0. An extract's diff also brings older objects that
    /// have come to reach into it, and those say little about where the extract lies.
    void add(const Diff& diff, Time begins = 0);

    /// How many edits have told where they lie.
    uint64_t edits() const;
    uint64_t edits_in(uint32_t source) const;
    /// Whether more diffs would hardly change the verdict.
    bool has_seen_enough() const;
    /// Whether the diffs should come with their states. With one source, their times make no difference.
    bool needs_times() const { return m_store.state.sources.size() > 1; }
    /// The share of the edits in the store's sources that the store does not have.
    double share_missing() const;
    bool is_planet() const { return m_is_planet; }

    struct Verdict {
        SourceNumbers sources;       ///< the fewest that hold the edits between them
        SourceNumbers rivals;        ///< others that would do as well as one of those, so that the choice is in doubt
        bool reaches_beyond = false; ///< too many of the edits lie in no source
    };
    Verdict verdict() const;

private:
    /// Nothing if the change does not tell.
    std::optional<SourceNumbers> sources_of(const Object& change, Versions stored, Time diff_time);
    bool may_extend_a_sample(const Object& change) const;

    StoreEditor& m_store;
    std::map<SourceNumbers, uint64_t> m_edits;            ///< by the sources that they may lie in
    std::map<SourceNumbers, uint64_t> m_edits_by_holders; ///< those of objects that the store has
    uint64_t m_missing = 0;
    bool m_is_planet = false;
};

} // namespace osmdex
