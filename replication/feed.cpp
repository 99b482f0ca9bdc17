#include "replication/feed.hpp"

#include "base/context.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "base/strings.hpp"
#include "net/backoff.hpp"

namespace osmdex {

namespace {

/// The value on the line that begins with `name` and `separator`.
std::string value_in(std::string_view text, std::string_view name, char separator) {
    for (const std::string_view line : split(without_byte_order_mark(text), '\n')) {
        if (const size_t end = line.find(separator);
            end != std::string_view::npos && trim(line.substr(0, end)) == name) {
            return std::string(trim(line.substr(end + 1)));
        }
    }
    return {};
}

std::optional<FeedState> checked_state(std::optional<int64_t> sequence, std::optional<Time> time) {
    constexpr int64_t highest_sequence = 999'999'999;
    if (!sequence || *sequence < 0 || *sequence > highest_sequence || !time || *time < 0 || *time > UINT32_MAX) {
        return std::nullopt;
    }
    return FeedState{*sequence, *time};
}

} // namespace

std::optional<FeedState> parse_state(std::string_view text) {
    std::string time = value_in(text, "timestamp", '=');
    std::erase(time, '\\');
    return checked_state(parse_number<int64_t>(value_in(text, "sequenceNumber", '=')),
                         time.ends_with('Z') ? parse_time(time) : std::nullopt);
}

std::optional<FeedState> parse_changeset_state(std::string_view text) {
    std::string time = value_in(text, "last_run", ':');
    if (const size_t zone = time.rfind(' '); zone != time.find(' ')) {
        time.erase(zone, 1);
    }
    auto state = checked_state(parse_number<int64_t>(value_in(text, "sequence", ':')), parse_time(time));
    if (state) {
        ++state->sequence;
    }
    return state;
}

void require_past_state(const FeedState& state, const std::string& source) {
    if (is_in_future(state.time)) {
        fail<Refusal>("{} is dated {}, which is in the future; correct it, or this machine's clock", source,
                      format_time(state.time));
    }
}

std::string sequence_path(int64_t sequence) {
    return fmt::format("{:03}/{:03}/{:03}", sequence / 1'000'000, sequence / 1000 % 1000, sequence % 1000);
}

Feed::Feed(const std::string& location, Duration timeout, Duration patience, Content content)
    : m_files(location, timeout), m_patience(patience), m_content(content),
      m_state_name(content == Content::objects ? "state.txt" : "state.yaml"),
      m_diff_suffix(content == Content::objects ? ".osc.gz" : ".osm.gz"),
      m_parse(content == Content::objects ? parse_state : parse_changeset_state) {}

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
    with_retries(m_patience, [&] {
        text = fetch_text(m_state_name);
        found = text ? m_parse(*text) : std::nullopt;
        // A file that ends without a line break may have been cut inside the number. Its twin can tell.
        if (found && !text->ends_with('\n') && !text->ends_with('Z')) {
            const auto twin = m_parse(fetch_text(sequence_path(found->sequence) + ".state.txt").value_or(""));
            found = twin && twin->time == found->time ? found : std::nullopt;
        }
        if (text && !found) {
            fail<Outage>("{}/{} is half written, or not a state file", name(), m_state_name);
        }
    });
    if (!found) {
        fail<Outage>("{} has no {}; a feed is the folder that holds one", name(), m_state_name);
    }
    if (m_content == Content::objects) {
        require_past_state(*found, name() + "/" + m_state_name);
    }
    return *found;
}

std::optional<FeedState> Feed::state(int64_t sequence) {
    std::optional<FeedState> found;
    with_retries(m_patience, [&] {
        const std::string path = sequence_path(sequence) + ".state.txt";
        const auto text = fetch_text(path);
        found = text ? m_parse(*text) : std::nullopt;
        if (found && found->sequence == sequence) {
            if (is_in_future(found->time)) {
                log::warning("{}/{} is dated in the future, and is not used", name(), path);
                found.reset();
            }
            return;
        }
        found.reset();
        // The states of the changeset feed only guide a search, and a damaged one may stay so for good.
        if (text && m_content == Content::objects) {
            fail<Outage>("{}/{} is half written, or not the state of sequence {}", name(), path, sequence);
        }
    });
    return found;
}

std::optional<InputFile> Feed::fetch_diff(int64_t sequence) {
    std::optional<InputFile> input;
    try {
        // A larger one would be refused once unpacked.
        with_retries(m_patience, [&] {
            input = m_files.fetch(sequence_path(sequence) + m_diff_suffix, memory_budget().largest_packed_diff());
        });
    } catch (const Refusal& refusal) {
        fail<Refusal>("{}, which is half of --memory", refusal.what());
    }
    return input;
}

void Feed::read_diff(int64_t sequence, InputFile input, const std::function<void(const InputFile&)>& read) {
    bool is_retry = false;
    with_retries(m_patience, [&] {
        if (std::exchange(is_retry, true)) {
            input = diff(sequence);
        }
        try {
            read(input);
        } catch (const Interrupted&) {
            throw;
        } catch (const Refusal&) {
            throw;
        } catch (const Error& error) {
            throw Outage(error.what());
        }
    });
}

InputFile Feed::diff(int64_t sequence) {
    std::optional<InputFile> input = fetch_diff(sequence);
    if (!input) {
        fail<Outage>("diff {} is missing from the feed ({}/{}), and none is ever skipped; wait for it, use another "
                     "--source, or import a newer file",
                     sequence, name(), sequence_path(sequence) + m_diff_suffix);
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
            high = found->sequence;
        } else {
            low = middle;
        }
    }
    return before.value_or(first);
}

} // namespace osmdex
