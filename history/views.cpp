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

} // namespace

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
        // The box is widened by one unit, so that an entity on the border is clipped too: it may only touch the area.
        const Box& box = timeline.box;
        if (!area.covers({{box.min.x - 1, box.min.y - 1}, {box.max.x + 1, box.max.y + 1}})) {
            borders.push_back(&area);
        }
    }
    return borders;
}

std::span<const Time> Viewer::times_of(const Timeline& timeline, const Step& step) const {
    const bool is_last = &step == &timeline.steps.back();
    if (m_scope.times.empty()) {
        return std::span(m_times).first(is_last ? 1 : 0);
    }
    const auto first = std::ranges::lower_bound(m_times, step.time);
    return {first, is_last ? m_times.end() : std::lower_bound(first, m_times.end(), (&step + 1)->time)};
}

std::vector<const Step*> Viewer::edits_of(const Timeline& timeline) const {
    std::vector<const Step*> steps{nullptr};
    bool matched = false;
    for (const Step& step : timeline.steps) {
        // What happens to an entity while it does not match is not seen at all.
        if (std::exchange(matched, step.matches) || step.matches) {
            if (steps.size() > 1 && timeline.is_absorbed(*steps.back(), step)) {
                steps.pop_back();
            }
            steps.push_back(&step);
        }
    }
    const Time first = m_scope.times.empty() ? 0 : m_times.front();
    const Time last = m_scope.times.empty() ? INT64_MAX : m_times.back();
    steps.erase(std::partition_point(steps.begin() + 1, steps.end(), [&](const Step* s) { return s->time < last; }),
                steps.end());
    const auto is_earlier = [&](const Step* step) { return step->time < first || !timeline.is_edit(*step); };
    steps.erase(steps.begin(), std::partition_point(steps.begin() + 1, steps.end(), is_earlier) - 1);
    steps.resize(steps.size() > 1 ? steps.size() : 0);
    return steps;
}

std::vector<const Step*> Viewer::steps_seen(const Timeline& timeline) const {
    std::vector<const Step*> steps =
        m_scope.view == View::contributions ? edits_of(timeline) : std::vector<const Step*>();
    for (const Step& step : timeline.steps) {
        if (m_scope.view == View::snapshots && !times_of(timeline, step).empty()) {
            steps.push_back(&step);
        }
    }
    std::erase_if(steps, [](const Step* step) { return step == nullptr || !step->is_present(); });
    return steps;
}

void Viewer::read(const std::shared_ptr<const Timeline>& timeline, Callback<const EntitySnapshot&> emit) const {
    const auto borders = borders_of(*timeline);
    if (!borders) {
        return;
    }
    for (const Step& step : timeline->steps) {
        const auto times = times_of(*timeline, step);
        if (times.empty()) {
            continue;
        }
        const auto verdict =
            timeline->has_passed_filter ? true : m_scope.filter.decide(timeline->versions[step.version]);
        const bool depends_on_shape = !verdict.has_value();
        auto state = depends_on_shape || *verdict ? state_at(timeline, &step, *borders) : std::nullopt;
        if (state && (!depends_on_shape || m_scope.filter.matches({state->entity(), state->unclipped()}))) {
            for (EntitySnapshot snapshot{std::move(*state)}; const Time time : times) {
                snapshot.timestamp = time;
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
    const auto steps = borders ? edits_of(*timeline) : std::vector<const Step*>();
    Contribution edit;
    for (size_t i = 0; i < steps.size(); ++i) {
        edit.before = std::exchange(edit.after, state_at(timeline, steps[i], *borders));
        if (i > 0 && (edit.before || edit.after)) {
            edit.version_after = &timeline->versions[steps[i]->version];
            edit.classify(*steps[i]);
            if (passes(edit)) {
                emit(edit);
            }
        }
        m_deadline.check();
    }
}

} // namespace osmdex
