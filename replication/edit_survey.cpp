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

/// The edits that may lie in `one`, and cannot lie in `other`.
uint64_t count_only_in(const EditCounts& edits, uint32_t one, uint32_t other) {
    EditCounts elsewhere = edits;
    std::erase_if(elsewhere, [&](const auto& entry) { return std::ranges::contains(entry.first, other); });
    return count_in(elsewhere, one);
}

bool are_neighbours(const Box& one, const Box& other) {
    const int64_t margin = std::max(margin_of(one), margin_of(other));
    return one.min.x - margin <= other.max.x && other.min.x - margin <= one.max.x &&
           one.min.y - margin <= other.max.y && other.min.y - margin <= one.max.y;
}

uint64_t count_all(const EditCounts& edits) {
    return std::ranges::fold_left(edits, uint64_t{0},
                                  [](uint64_t sum, const auto& entry) { return sum + entry.second; });
}

} // namespace

SourceNumbers sources_at(Location location, const Sources& sources, const Extent& extent) {
    SourceNumbers found;
    // The box of a region that crosses the antimeridian goes round the world, so the extent has a say too.
    if (location.known() && extent.is_near(location)) {
        for (const Source& source : sources) {
            if (is_within(margin_of(source.box), location, source.box)) {
                found.push_back(source.number);
            }
        }
    }
    return found;
}

void EditSurvey::add(const Diff& diff, Time begins) {
    constexpr size_t most_changes_of_a_diff = 5000;
    m_is_planet = m_is_planet || covers_far_more(diff, m_store.extent);
    const Time diff_time = diff.state ? diff.state->time : diff.newest_edit;
    const size_t step = diff.objects().size() / most_changes_of_a_diff + 1;
    for (size_t i = 0; i < diff.objects().size(); i += step) {
        const Object& change = diff.objects()[i];
        const Versions stored = m_store.versions(change.object_id());
        const bool is_pulled_in =
            change.visible() && change.timestamp != 0 && change.timestamp < begins - seconds_per_day;
        if (const auto sources = is_pulled_in ? std::nullopt : sources_of(change, stored, diff_time)) {
            ++m_edits[*sources];
            const bool is_missing = stored.empty() || change.version > stored.back().version;
            m_missing += is_missing && !sources->empty() ? 1 : 0;
        }
    }
}

std::optional<SourceNumbers> EditSurvey::sources_of(const Object& change, Versions stored, Time diff_time) {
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
    ++m_edits_by_holders[found];
    // A source that does not hold the object may still be the one: it may be too far behind to have it yet, or so far
    // on that it has had this deletion.
    const Box holders_box = sources.numbered(found.front()).box;
    for (const Source& source : sources) {
        const bool may_lie_there = change.location.known() ? std::ranges::contains(by_place, source.number)
                                                           : are_neighbours(source.box, holders_box);
        const bool is_behind = change.id > source.highest_ids.at(static_cast<size_t>(change.type)) &&
                               stored.front().timestamp > source.time;
        const bool is_further_on = !change.visible() && source.time >= diff_time;
        if (may_lie_there && (is_behind || is_further_on)) {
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

bool EditSurvey::has_seen_enough() const {
    // Where sources overlap, most edits may lie in either, so it takes more of them to tell the two apart.
    return m_is_planet || edits() >= (m_store.state.sources.size() == 1 ? 2'000U : 20'000U);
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
        // An extract's feed also has some edits in its neighbours, of objects that cross the border or are moved over
        // it.
        const bool is_stray = std::ranges::any_of(verdict.sources, [&](uint32_t taken) {
            return are_neighbours(sources.numbered(taken).box, sources.numbered(best).box) &&
                   3 * count < count_only_in(m_edits, taken, best);
        });
        if (count == 0 || is_stray) {
            continue;
        }
        const auto lies_in_best = [&](const auto& entry) { return std::ranges::contains(entry.first, best); };
        const auto does_as_well = [&](uint32_t other) { return count_only_in(left, best, other) == 0; };
        std::ranges::copy_if(open, std::back_inserter(verdict.rivals), does_as_well);
        // Between files of different times, objects have crossed the border too. If the overlap has more edits than
        // this source alone, those objects could explain them all.
        const bool may_be_stray = std::ranges::any_of(verdict.sources, [&](uint32_t taken) {
            const uint64_t in_both =
                count_in(m_edits_by_holders, best) - count_only_in(m_edits_by_holders, best, taken);
            return sources.numbered(taken).time != sources.numbered(best).time && in_both > count;
        });
        (may_be_stray ? verdict.rivals : verdict.sources).push_back(best);
        std::erase_if(left, lies_in_best);
    }
    sort_unique(verdict.sources);
    std::erase_if(left, [](const auto& entry) { return !entry.first.empty(); });
    verdict.reaches_beyond =
        total < too_few_for_a_share ? total > 0 && verdict.sources.empty() : 10 * count_all(left) > total;
    return verdict;
}

} // namespace osmdex
