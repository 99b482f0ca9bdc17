#include "replication/edit_survey.hpp"

#include "base/algorithms.hpp"
#include "replication/region_filter.hpp"

namespace osmdex {
namespace {

using EditCounts = std::map<SourceNumbers, uint64_t>;

bool is_within(int64_t margin, Location location, const Box& box) {
    return !box.empty() && location.x >= box.min.x - margin && location.x <= box.max.x + margin &&
           location.y >= box.min.y - margin && location.y <= box.max.y + margin;
}

/// A region reaches a little further than the nodes that it has had so far.
int64_t margin_of(const Box& box) {
    const int64_t longer_side = std::max(int64_t{box.max.x} - box.min.x, int64_t{box.max.y} - box.min.y);
    return std::max<int64_t>(longer_side / 10, Location::per_degree / 100);
}

uint64_t count_in(const EditCounts& edits, uint32_t source) {
    return std::ranges::fold_left(edits, uint64_t{0}, [&](uint64_t sum, const auto& entry) {
        return sum + (std::ranges::contains(entry.first, source) ? entry.second : 0);
    });
}

uint64_t count_all(const EditCounts& edits) {
    return std::ranges::fold_left(edits, uint64_t{0},
                                  [](uint64_t sum, const auto& entry) { return sum + entry.second; });
}

} // namespace

SourceNumbers sources_at(Location location, const Sources& sources, const Extent& extent) {
    SourceNumbers inside;
    SourceNumbers close;
    // The box of a region that crosses the antimeridian goes round the world, so the extent has a say too.
    if (location.known() && extent.is_near(location)) {
        for (const Source& source : sources) {
            if (is_within(margin_of(source.box), location, source.box)) {
                (source.box.contains(location) ? inside : close).push_back(source.number);
            }
        }
    }
    return inside.empty() ? close : inside;
}

void EditSurvey::add(const Diff& diff, Time begins) {
    constexpr size_t most_changes_of_a_diff = 5000;
    m_is_planet = m_is_planet || covers_far_more(diff, m_store.extent);
    const size_t step = diff.objects().size() / most_changes_of_a_diff + 1;
    for (size_t i = 0; i < diff.objects().size(); i += step) {
        const Object& change = diff.objects()[i];
        const Versions stored = m_store.versions(change.object_id());
        const bool is_pulled_in =
            change.visible() && change.timestamp != 0 && change.timestamp < begins - seconds_per_day;
        if (const auto sources = is_pulled_in ? std::nullopt : sources_of(change, stored)) {
            ++m_edits[*sources];
            const bool is_missing = stored.empty() || change.version > stored.back().version;
            m_missing += is_missing && !sources->empty() ? 1 : 0;
        }
    }
}

std::optional<SourceNumbers> EditSurvey::sources_of(const Object& change, Versions stored) {
    const Sources& sources = m_store.state.sources;
    const SourceNumbers by_place = sources_at(change.location, sources, m_store.extent);
    SourceNumbers found;
    if (!stored.empty() && stored.back().state != State::deleted) {
        found = m_store.holdings.holders_of(change.object_id());
    }
    if (found.empty()) {
        const bool tells = change.location.known() && (!by_place.empty() || !may_extend_a_sample(change));
        return tells ? std::optional(by_place) : std::nullopt;
    }
    // A source that is behind the others cannot hold yet what is newer than it.
    for (const Source& source : sources) {
        const bool may_lie_there = !change.location.known() || std::ranges::contains(by_place, source.number);
        if (may_lie_there && stored.front().timestamp > source.time) {
            found.push_back(source.number);
        }
    }
    sort_unique(found);
    return found;
}

/// A few objects say little about how far their region reaches, so a new node some way off proves nothing.
bool EditSurvey::may_extend_a_sample(const Object& change) const {
    constexpr uint64_t largest_sample = 1000;
    const StoreState& state = m_store.state;
    return change.version <= 1 && state.objects[0] <= largest_sample &&
           std::ranges::any_of(state.sources, [&](const Source& source) {
               return source.box.empty() || is_within(3 * Location::per_degree, change.location, source.box);
           });
}

uint64_t EditSurvey::edits() const {
    return count_all(m_edits);
}

uint64_t EditSurvey::edits_in(uint32_t source) const {
    return count_in(m_edits, source);
}

double EditSurvey::share_missing() const {
    const uint64_t inside = edits() - (m_edits.contains({}) ? m_edits.at({}) : 0);
    return inside == 0 ? 0 : static_cast<double>(m_missing) / static_cast<double>(inside);
}

// Takes the source with the most edits, then the one with the most of the rest, and so on.
EditSurvey::Verdict EditSurvey::verdict() const {
    constexpr uint64_t too_few_for_a_share = 20;
    const Sources& sources = m_store.state.sources;
    const uint64_t total = edits();
    Verdict verdict;
    EditCounts left = m_edits;
    for (SourceNumbers open = sources.numbers(); !open.empty();) {
        const uint32_t best = std::ranges::max(open, {}, [&](uint32_t source) { return count_in(left, source); });
        const uint64_t count = count_in(left, best);
        std::erase(open, best);
        // A few edits in a neighbour are objects that were moved across the border.
        const bool is_stray = 20 * count < total && std::ranges::any_of(
                                                        verdict.sources,
                                                        [&](uint32_t taken) {
                                                            const Box& box = sources.numbered(taken).box;
                                                            const Box& other = sources.numbered(best).box;
                                                            return box.intersects(other) ||
                                                                   is_within(margin_of(box), other.min, box) ||
                                                                   is_within(margin_of(box), other.max, box);
                                                        });
        if (count == 0 || is_stray) {
            continue;
        }
        const auto lies_in_best = [&](const auto& entry) { return std::ranges::contains(entry.first, best); };
        const auto does_as_well = [&](uint32_t other) {
            return std::ranges::all_of(left, [&](const auto& entry) {
                return !lies_in_best(entry) || std::ranges::contains(entry.first, other);
            });
        };
        std::ranges::copy_if(open, std::back_inserter(verdict.rivals), does_as_well);
        verdict.sources.push_back(best);
        std::erase_if(left, lies_in_best);
    }
    sort_unique(verdict.sources);
    verdict.reaches_beyond =
        total < too_few_for_a_share ? total > 0 && verdict.sources.empty() : 10 * count_all(left) > total;
    return verdict;
}

} // namespace osmdex
