#include "replication/feed.hpp"

#include "base/log.hpp"
#include "base/strings.hpp"
#include "io/backoff.hpp"

namespace osmdex {

std::optional<FeedState> parse_state(std::string_view text) {
    constexpr int64_t highest_sequence = 999'999'999;
    std::optional<int64_t> sequence;
    std::optional<Time> time;
    for (const std::string_view line : split(without_byte_order_mark(text), '\n')) {
        const auto sides = split(line, '=');
        if (sides.size() == 2 && sides[0] == "sequenceNumber") {
            sequence = parse_number<int64_t>(sides[1]);
        } else if (sides.size() == 2 && sides[0] == "timestamp" && sides[1].ends_with('Z')) {
            std::string unescaped(sides[1]);
            std::erase(unescaped, '\\');
            time = parse_time(unescaped);
        }
    }
    if (!sequence || *sequence < 0 || *sequence > highest_sequence || !time || *time < 0 || *time > UINT32_MAX) {
        return std::nullopt;
    }
    return FeedState{*sequence, *time};
}

std::string sequence_path(int64_t sequence) {
    return fmt::format("{:03}/{:03}/{:03}", sequence / 1'000'000, sequence / 1000 % 1000, sequence % 1000);
}

void Feed::retry(const std::function<void()>& attempt) const {
    for (Backoff backoff(m_patience);;) {
        try {
            return attempt();
        } catch (const Outage& outage) {
            if (!backoff.wait()) {
                throw;
            }
            log::debug("trying again: {}", outage.what());
        }
    }
}

std::optional<std::string> Feed::fetch_text(const std::string& path) {
    constexpr uint64_t largest_state = 1U << 20U;
    const auto input = m_files.fetch(path, largest_state);
    if (!input) {
        return std::nullopt;
    }
    std::string text(std::min(input->file.size(), largest_state), '\0');
    input->file.read_at(0, text.data(), text.size());
    return text;
}

FeedState Feed::newest() {
    std::optional<std::string> text;
    std::optional<FeedState> found;
    retry([&] {
        text = fetch_text("state.txt");
        found = text ? parse_state(*text) : std::nullopt;
        // A file that ends without a line break may have been cut inside the number. Its twin can tell.
        if (found && !text->ends_with('\n') && !text->ends_with('Z')) {
            const auto twin = parse_state(fetch_text(sequence_path(found->sequence) + ".state.txt").value_or(*text));
            found = twin && twin->time == found->time ? found : std::nullopt;
        }
        if (text && !found) {
            fail<Outage>("{}/state.txt is half written, or not a state file", name());
        }
    });
    if (!found) {
        fail<Outage>("{} has no state.txt; --source must name the folder that holds one", name());
    }
    return *found;
}

std::optional<FeedState> Feed::state(int64_t sequence) {
    std::optional<FeedState> found;
    retry([&] {
        const std::string path = sequence_path(sequence) + ".state.txt";
        const auto text = fetch_text(path);
        found = text ? parse_state(*text) : std::nullopt;
        if (text && (!found || found->sequence != sequence)) {
            fail<Outage>("{}/{} is half written, or not the state of sequence {}", name(), path, sequence);
        }
    });
    return found;
}

InputFile Feed::diff(int64_t sequence) {
    constexpr uint64_t largest_diff = uint64_t{4} << 30U;
    const std::string path = sequence_path(sequence) + ".osc.gz";
    std::optional<InputFile> input;
    retry([&] { input = m_files.fetch(path, largest_diff); });
    if (!input) {
        fail<Outage>("diff {} is missing from the feed ({}/{}), and none is ever skipped; wait for it, use another "
                     "--source, or import a newer file",
                     sequence, name(), path);
    }
    return std::move(*input);
}

FeedState Feed::last_before(Time time, const FeedState& newest) {
    if (newest.time < time) {
        return newest;
    }
    std::optional<FeedState> before;
    FeedState first = newest; // the earliest state seen that is not before `time`
    for (int64_t low = -1, high = newest.sequence; high - low > 1;) {
        const int64_t middle = low + (high - low) / 2;
        // Step over a gap. If it does not end soon, it is the stretch that the feed has already dropped.
        std::optional<FeedState> found;
        for (int64_t step = 0; !found && step < 16 && middle + step < high; step = 2 * step + 1) {
            found = state(middle + step);
        }
        if (found && found->time < time) {
            before = found;
            low = found->sequence;
        } else if (found) {
            first = *found;
            high = middle;
        } else {
            low = middle;
        }
    }
    return before.value_or(first);
}

} // namespace osmdex
