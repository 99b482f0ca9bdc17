#pragma once

#include "base/json.hpp"
#include "history/entity_state.hpp"
#include "history/times.hpp"

namespace osmdex {

/// The suffix of the index that holds the history; see IndexNames.
inline constexpr auto history_suffix = "history";

/// The body of the request that creates the history index.
Json history_index_body(Coverage coverage);

/// One number that sorts as the types and ids do. The index is sorted by it.
constexpr int64_t entity_number(ObjectId entity) {
    return static_cast<int64_t>(entity.type) * (int64_t{1} << 58) + entity.id;
}

std::string history_document_id(ObjectId entity, uint32_t time);

/// What a step's document records about how the step relates to the others in its timeline.
struct StateRole {
    uint32_t time = 0;
    /// The position of the step that holds the state before this contribution; -1 if there is no earlier state. Unset
    /// if this step is not a contribution.
    std::optional<int64_t> before;
    /// Whether the document alone may mislead when a filter makes this contribution a deletion. That is so if its
    /// changeset also retagged the entity in another step: if it removed the tag earlier, the deletion is earlier too,
    /// and if it puts the tag back later, there may be no deletion at all.
    bool unsettled = false;
};

/// One role for each step. The timeline must have been tracked without a filter.
std::vector<StateRole> roles_of(const Timeline& timeline);

/// Writes one document for each step, as docs/history.md describes. Each thread uses its own.
class StateWriter {
public:
    void write(const std::shared_ptr<const Timeline>& timeline, size_t index, const StateRole& role, Text& out);

private:
    /// The last state that ended a contribution, which the next one usually starts from.
    std::optional<EntityState> m_settled;
    const Step* m_settled_step = nullptr;
};

} // namespace osmdex
