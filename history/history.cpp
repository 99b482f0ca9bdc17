#include "history/history.hpp"

#include "base/stop.hpp"

namespace osmdex {

std::vector<Time> Scope::times_in(Coverage coverage) const {
    if (!times.empty()) {
        return times;
    }
    return view == View::snapshots ? std::vector{coverage.until} : std::vector{coverage.start(), coverage.until + 1};
}

std::vector<Time> Scope::labels_in(Coverage coverage) const {
    std::vector<Time> labels = times_in(coverage);
    labels.resize(labels.size() - (view == View::contributions ? 1 : 0));
    return labels;
}

std::vector<std::vector<Box>> Scope::confines() const {
    std::vector<std::vector<Box>> sets;
    constexpr size_t most_boxes = 4;
    for (const Zone& area : areas) {
        const auto boxes = area.region().boxes();
        sets.push_back(boxes.size() <= most_boxes ? boxes : std::vector{area.box()});
    }
    for (const Box& box : reaches) {
        sets.push_back({box});
    }
    return sets;
}

void Scope::check(Coverage coverage) const {
    const bool is_one_moment = coverage.from > 0 && coverage.from >= coverage.until;
    if (view == View::snapshots) {
        filter.require_no_authorship();
    } else if (times.size() == 1) {
        fail<UsageError>("contributions lie between two times: give a range, as in 2020/2024 or 2020/2024/P1Y");
    } else if (is_one_moment) {
        fail("this data is of one moment, so it has no contributions; use a history file (.osh.pbf), or count "
             "snapshots");
    }
    if (times.empty()) {
        return;
    }
    if (coverage.from > 0 && coverage.until == 0) {
        fail("this data has no timestamps, so only its latest state is known; leave out the time");
    }
    if (coverage.from > 0 && times.front() < coverage.from) {
        fail("{} is before this data's history begins, at {}; for earlier times, use a history file (.osh.pbf)",
             format_time(times.front()), format_time(coverage.from));
    }
}

void check_result_size(double rows) {
    constexpr int most_rows = 10'000'000;
    if (rows > most_rows) {
        fail("the result would have {:.0f} rows, over the limit of {}; use fewer times or groups", rows, most_rows);
    }
}

void Deadline::check() const {
    throw_if_stopped();
    if (m_scope.stop.stop_requested()) {
        throw Interrupted();
    }
    if (m_scope.timeout && std::chrono::steady_clock::now() - m_start > *m_scope.timeout) {
        fail("the query took over {}, its time-out", format_duration(*m_scope.timeout));
    }
}

} // namespace osmdex
