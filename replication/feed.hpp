#pragma once

#include "base/error.hpp"
#include "input/file_tree.hpp"

namespace osmdex {

struct FeedState {
    int64_t sequence = 0;
    Time time = 0;
};

/// Reads a state.txt. Nothing if it lacks a whole sequence number or timestamp.
std::optional<FeedState> parse_state(std::string_view text);

/// The same for the changeset feed, whose number for a file is one below its name.
std::optional<FeedState> parse_changeset_state(std::string_view text);

/// Throws Refusal if the state is dated in the future. `source` names its file.
void require_past_state(const FeedState& state, const std::string& source);

/// As `006/012/443`.
std::string sequence_path(int64_t sequence);

/// A replication feed: state.txt, and numbered diffs with a state file each.
class Feed {
public:
    enum class Content { objects, changesets };

    /// Retries what may pass for `patience`, and then throws Outage.
    Feed(const std::string& location, Duration timeout, Duration patience, Content content = Content::objects);

    const std::string& name() const { return m_files.name(); }

    FeedState newest();

    /// Nothing if the feed has no such state file.
    std::optional<FeedState> state(int64_t sequence);

    /// Nothing if it is missing.
    std::optional<InputFile> fetch_diff(int64_t sequence);

    /// Throws Outage if it is missing.
    InputFile diff(int64_t sequence);

    bool has_diff(int64_t sequence) { return fetch_diff(sequence).has_value(); }

    /// Calls `read` with `input`, a diff. If that finds it damaged, the diff is fetched again, as a mirror may still
    /// be copying it.
    void read_diff(int64_t sequence, InputFile input, const std::function<void(const InputFile&)>& read);

    /// The last state from before `time`, or else the feed's first.
    FeedState last_before(Time time, const FeedState& newest);

private:
    std::optional<std::string> fetch_text(const std::string& path);

    FileTree m_files;
    Duration m_patience;
    Content m_content;
    std::string m_state_name;
    std::string m_diff_suffix;
    std::optional<FeedState> (*m_parse)(std::string_view);
};

} // namespace osmdex
