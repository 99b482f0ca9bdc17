#include "history/views.hpp"

namespace osmdex {
namespace {

std::optional<EntityState> state_at(const std::shared_ptr<const Timeline>& timeline, const Step* step,
                                    const std::vector<const Zone*>& borders) {
    if (step == nullptr || !step->is_present()) {
        return std::nullopt;
    }
    std::optional<EntityState> state(std::in_place, timeline, *step);
    if (!std::ranges::all_of(borders, [&](const Zone* zone) { return state->clip(*zone); })) {
        state.reset();
    }
    return state;
}

/// The steps that can be contributions. What happens to an entity while it does not match is not seen at all.
std::vector<const Step*> settled_steps(const Timeline& timeline) {
    std::vector<const Step*> settled;
    settled.reserve(timeline.steps.size());
    bool matched = false;
    for (const Step& step : timeline.steps) {
        if (std::exchange(matched, step.matches) || step.matches) {
            if (!settled.empty() && timeline.is_absorbed(*settled.back(), step)) {
                settled.pop_back();
            }
            settled.push_back(&step);
        }
    }
    return settled;
}

} // namespace

bool has_same_tags(const Object& one, const Object& other) {
    if (one.tags.size() != other.tags.size() || std::ranges::equal(one.tags, other.tags)) {
        return one.tags.size() == other.tags.size();
    }
    const auto sorted = [](const Object& object) {
        std::vector<Tag> tags(object.tags.begin(), object.tags.end());
        std::ranges::sort(tags);
        return tags;
    };
    return sorted(one) == sorted(other);
}

void Contribution::classify(const Step& step) {
    const auto mark = [&](ContributionType type, bool applies) { types[static_cast<size_t>(type)] = applies; };
    const bool stays = before && after;
    const bool same_version = before && &before->entity() == version_after;
    mark(ContributionType::creation, !before);
    mark(ContributionType::deletion, !after);
    mark(ContributionType::tag_change, stays && !same_version && !has_same_tags(before->entity(), entity()));
    mark(ContributionType::geometry_change, stays && !before->has_geometry_of(*after));
    timestamp = step.time;
    changeset = step.changeset;
    contributor = same_version ? step.uid : entity().uid;
}

bool Contribution::clip(const Zone& zone) {
    const bool was_inside = before && before->clip(zone);
    return (after && after->clip(zone)) || was_inside;
}

std::optional<std::vector<const Zone*>> Viewer::borders_of(const Timeline& timeline) const {
    m_deadline.check();
    std::vector<const Zone*> borders;
    for (const Zone& area : m_scope.areas) {
        if (timeline.box.empty() || !area.box().intersects(timeline.box)) {
            return std::nullopt;
        }
        if (!area.covers(timeline.box)) {
            borders.push_back(&area);
        }
    }
    return borders;
}

void Viewer::read(const std::shared_ptr<const Timeline>& timeline, Callback<const EntitySnapshot&> emit) const {
    const auto borders = borders_of(*timeline);
    const std::span<const Step> steps = timeline->steps;
    const bool latest_only = m_scope.times.empty();
    auto time = m_times.begin();
    for (size_t i = latest_only ? steps.size() - 1 : 0; borders && i < steps.size(); ++i) {
        time = latest_only ? time : std::lower_bound(time, m_times.end(), steps[i].time);
        const auto end =
            i + 1 < steps.size() ? std::lower_bound(time, m_times.end(), steps[i + 1].time) : m_times.end();
        const auto verdict = time != end ? m_scope.filter.decide(timeline->versions[steps[i].version]) : false;
        auto state = verdict != false ? state_at(timeline, &steps[i], *borders) : std::nullopt;
        if (state && (verdict || m_scope.filter.matches({state->entity(), state->unclipped()}))) {
            for (EntitySnapshot snapshot{std::move(*state)}; time != end; ++time) {
                snapshot.timestamp = *time;
                emit(snapshot);
            }
            m_deadline.check();
        }
    }
}

bool Viewer::passes(const Contribution& contribution) const {
    if (m_scope.filter.decide(contribution.state().entity()) == true) {
        return true;
    }
    const auto candidate = [](const std::optional<EntityState>& state) {
        return state ? std::optional(Candidate{state->entity(), state->unclipped()}) : std::nullopt;
    };
    const auto before = candidate(contribution.before);
    const auto after = candidate(contribution.after);
    return m_scope.filter.matches_edit(before ? &*before : nullptr, after ? &*after : nullptr,
                                       {contribution.changeset, contribution.contributor});
}

void Viewer::read(const std::shared_ptr<const Timeline>& timeline, Callback<const Contribution&> emit) const {
    const auto borders = borders_of(*timeline);
    if (!borders) {
        return;
    }
    const auto steps = settled_steps(*timeline);
    const Time last = m_scope.times.empty() ? INT64_MAX : m_times.back();
    const Time first = m_scope.times.empty() ? 0 : m_times.front();
    auto next = std::ranges::find_if(steps, [&](const Step* s) { return s->time >= first && timeline->is_edit(*s); });
    if (next == steps.end() || (*next)->time >= last) {
        return;
    }
    Contribution edit;
    edit.after = state_at(timeline, next == steps.begin() ? nullptr : next[-1], *borders);
    for (; next != steps.end() && (*next)->time < last; ++next) {
        edit.before = std::exchange(edit.after, state_at(timeline, *next, *borders));
        if (edit.before || edit.after) {
            edit.version_after = &timeline->versions[(*next)->version];
            edit.classify(**next);
            if (passes(edit)) {
                emit(edit);
            }
        }
        m_deadline.check();
    }
}

} // namespace osmdex
