#pragma once

#include "base/callback.hpp"
#include "history/entity_state.hpp"
#include "history/history.hpp"

#include <bitset>

/// The two ways to read a timeline. docs/history.md gives their rules.
namespace osmdex {

struct EntitySnapshot : EntityState {
    static constexpr View view = View::snapshots;

    Time timestamp = 0;
};

enum class ContributionType { creation, deletion, tag_change, geometry_change };
inline constexpr std::array all_contribution_types{ContributionType::creation, ContributionType::deletion,
                                                   ContributionType::tag_change, ContributionType::geometry_change};

/// As the ohsome API has them.
constexpr std::string_view name_of(ContributionType type) {
    return std::array{"creation", "deletion", "tagChange", "geometryChange"}[static_cast<size_t>(type)];
}

/// What one changeset did to one entity.
struct Contribution {
    static constexpr View view = View::contributions;

    Time timestamp = 0;
    uint32_t changeset = 0;
    uint32_t contributor = 0;
    std::optional<EntityState> before; ///< none for a creation
    std::optional<EntityState> after;  ///< none for a deletion
    std::bitset<all_contribution_types.size()> types;
    const Object* version_after = nullptr;

    bool is(ContributionType type) const { return types[static_cast<size_t>(type)]; }
    /// The version afterwards. After a deletion, that is the one which is deleted or no longer matches.
    const Object& entity() const { return *version_after; }
    /// The state afterwards or, for a deletion, before.
    const EntityState& state() const { return after ? *after : *before; }

    /// Fills in the rest from the states and `version_after`.
    void classify(const Step& step);
    /// Narrows both states to the part in `zone`. Returns whether anything is left of either.
    bool clip(const Zone& zone);
    const Box& reach() const { return state().reach(); }
};

/// Turns timelines into the items of a scope, in the order of time. Threads may share one.
class Viewer {
public:
    Viewer(const Scope& scope, Coverage coverage)
        : m_scope(scope), m_times(scope.times_in(coverage)), m_deadline(scope) {}

    void read(const std::shared_ptr<const Timeline>& timeline, Callback<const EntitySnapshot&> emit) const;
    void read(const std::shared_ptr<const Timeline>& timeline, Callback<const Contribution&> emit) const;

    /// The steps whose shapes an item may need.
    std::vector<const Step*> steps_seen(const Timeline& timeline) const;

private:
    /// The steps that are contributions within the query's times, preceded by the step that gives the state before the
    /// first of them (null if there is none). Empty if there are no such contributions.
    std::vector<const Step*> edits_of(const Timeline& timeline) const;
    /// The times of the snapshots that show a step.
    std::span<const Time> times_of(const Timeline& timeline, const Step& step) const;
    /// The areas that the entity must be clipped to, because their borders may cut it. Returns nothing if the entity is
    /// wholly outside one of the areas.
    std::optional<std::vector<const Zone*>> borders_of(const Timeline& timeline) const;
    bool passes(const Contribution& contribution) const;

    const Scope& m_scope;
    std::vector<Time> m_times;
    Deadline m_deadline;
};

} // namespace osmdex
