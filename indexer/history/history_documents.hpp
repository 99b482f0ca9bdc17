#pragma once

#include "base/json.hpp"
#include "history/entity_state.hpp"
#include "history/times.hpp"

namespace osmdex {

/// The part of a load that holds the history.
inline constexpr auto history_suffix = "history";

/// The body of the request that creates the history index.
Json history_index_body(Coverage coverage);

/// One number that sorts as the types and ids do. The index is sorted by it.
constexpr int64_t entity_number(ObjectId entity) {
    return static_cast<int64_t>(entity.type) * (int64_t{1} << 58) + entity.id;
}

std::string history_document_id(ObjectId entity, uint32_t time);

/// The place of a step in its timeline, as far as its document tells it.
struct StateRole {
    uint32_t time = 0;
    /// The step that this one's contribution starts from; -1 for none. Unset if it is no contribution.
    std::optional<int64_t> before;
    /// If a filter makes this contribution a deletion, the entity's other steps may move or undo that.
    bool unsettled = false;
};

/// For a timeline without a filter.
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
