#include "replication/updater.hpp"

#include "base/context.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "store/compaction.hpp"

namespace osmdex {
namespace {

/// Where the feed stood when the store's data was current.
FeedState position_by_time(Feed& feed, const FeedState& newest, const StoreState& state) {
    // Not `data_time`: a loose file moves that on, and need not hold all the edits up to then.
    const Time whole_until = std::max(state.base_time, state.sequence_time);
    if (whole_until == 0) {
        fail<Refusal>("the imported file has no timestamps, so its place in {} is unknown; give --after-sequence",
                      feed.name());
    }
    // The newest edit says only that the data is no older. Edits reach a feed late and out of order, so go further
    // back.
    const Time margin = state.sequence_time == whole_until ? 0 : 3 * seconds_per_hour;
    const FeedState found = feed.last_before(whole_until - margin, newest);
    if (found.time > whole_until) {
        fail<Refusal>(
            "{} begins at {} (sequence {}), but the store's data is from {}, so edits would be missed; import a "
            "newer file or, if there were none, give --after-sequence {}",
            feed.name(), format_time(found.time), found.sequence, format_time(whole_until),
            found.sequence - (found.sequence > 0 && feed.has_diff(found.sequence) ? 1 : 0));
    }
    if (newest.time < whole_until) {
        log::warning("{} ends at {}, before the store's data; if it is not just behind, check --source", feed.name(),
                     format_time(newest.time));
    }
    log::info("the data of {} continues after sequence {} of {}", format_time(whole_until), found.sequence,
              feed.name());
    return found;
}

/// Whether the store's sequence number counts in this feed, as in a mirror of the one that it came from.
bool shares_numbering(Feed& feed, const StoreState& state) {
    if (state.sequence == StoreState::none) {
        return false;
    }
    if (state.feed_url == feed.name() || (state.feed_url.empty() && state.sequence_time == 0)) {
        return true;
    }
    const auto same = feed.state(state.sequence);
    if (same) {
        return same->time == state.sequence_time;
    }
    // The mirror may begin just after that place. Its next state must then follow soon after in time, too.
    const auto next = feed.state(state.sequence + 1);
    return next && next->time > state.sequence_time && next->time - state.sequence_time <= 2 * seconds_per_day;
}

} // namespace

Updater::Updater(const Store& store, ApplyOptions options, std::function<void()> committed)
    : m_store(store), m_options(std::move(options)), m_committed(std::move(committed)) {
    if (is_in_future(Snapshot(store).state().data_time)) {
        throw Error(describe_future_store(store));
    }
}

std::string describe_future_store(const Store& store) {
    return fmt::format("the store in {0} is dated {1}, which is in the future; correct this machine's clock or, if a "
                       "wrongly dated edit has moved the store's time, run `osmdex import FILE --store {0} --replace`",
                       store.path().string(), format_time(Snapshot(store).state().data_time));
}

void Updater::apply_files(const std::vector<std::string>& sources) {
    apply_all(sources.size(), [&](size_t i) {
        const auto input = std::make_shared<InputFile>(InputFile::open(sources[i]));
        return Fetched{input->file.size(), [&sources, i, input] { return Diff::read_loose(*input, sources[i]); }};
    });
}

int64_t Updater::find_position(Feed& feed, const FeedState& newest, std::optional<int64_t> after) {
    StoreState state = Snapshot(m_store).state();
    FeedState position{state.sequence, state.sequence_time};
    if (after && *after > newest.sequence) {
        fail<Refusal>("--after-sequence {} is past the end of {}, which is at {}", *after, feed.name(),
                      newest.sequence);
    }
    if (after) {
        position = feed.state(*after).value_or(FeedState{*after, 0});
    } else if (!shares_numbering(feed, state)) {
        position = position_by_time(feed, newest, state);
    }
    if (newest.sequence < position.sequence && newest.time > state.data_time) {
        fail<Refusal>(
            "{} is at sequence {}, below the store's {}, yet newer, so it was numbered anew; give --after-sequence",
            feed.name(), newest.sequence, position.sequence);
    }
    if (state.feed_url != feed.name() || state.sequence != position.sequence) {
        state.feed_url = feed.name();
        state.sequence = position.sequence;
        state.sequence_time = position.time;
        m_store.write([&](Transaction& transaction) { state.write(transaction); });
    }
    return position.sequence;
}

void Updater::catch_up(Feed& feed, std::optional<int64_t>& after) {
    const FeedState newest = feed.newest();
    const int64_t position = find_position(feed, newest, after);
    after.reset();
    apply_all(static_cast<size_t>(std::max<int64_t>(newest.sequence - position, 0)), [&](size_t i) {
        const int64_t sequence = position + 1 + static_cast<int64_t>(i);
        auto input = std::make_shared<InputFile>(feed.diff(sequence));
        return Fetched{
            input->file.size(),
            [&feed, &newest, input, sequence, state = sequence == newest.sequence ? newest : feed.state(sequence)] {
                Diff diff;
                feed.read_diff(sequence, std::move(*input), [&](const InputFile& file) { diff = Diff::read(file); });
                diff.assign_to_feed(sequence, state, newest);
                return diff;
            }};
    });
}

void Updater::apply_all(size_t count, const Fetch& fetch) {
    struct Job {
        Fetched fetched;
        Diff diff;
        std::exception_ptr failure;
    };
    const size_t versions_per_batch = memory_budget().versions_per_transaction();
    constexpr std::chrono::seconds longest_batch(10);
    std::optional<StoreEditor> editor;
    ChangeCounts batch;
    auto batch_start = std::chrono::steady_clock::now();
    const auto commit = [&] {
        if (editor && editor->state.commit != editor->base().state().commit) {
            editor->write();
            log::debug("committed {} diffs, up to {}", batch.diffs, format_time(editor->state.data_time));
            m_committed();
        }
        editor.reset();
        m_counts += std::exchange(batch, {});
        compact_if_due(m_store);
        batch_start = std::chrono::steady_clock::now();
    };
    // A failure travels with its job, so that the diffs before it are still applied.
    std::exception_ptr failure;
    std::atomic<bool> failed = false;
    const auto guarded = [&](Job& job, const auto& step) {
        try {
            if (!job.failure) {
                step();
            }
        } catch (const Error&) {
            job.failure = std::current_exception();
            failed = true;
        }
    };
    // A diff of a day takes gigabytes once it is parsed, and that of a minute megabytes. So the pipeline is run in
    // rounds, each of which ends once the diffs under way fill their share of the memory.
    constexpr uint64_t parsed_per_packed_byte = 40;
    std::atomic<uint64_t> bytes_under_way = 0;
    size_t next = 0;
    const auto read = [&](Job& job) {
        const bool more = next < count && !failed && bytes_under_way < memory_budget().diffs_read_ahead();
        if (more) {
            guarded(job, [&] { job.fetched = fetch(next++); });
            bytes_under_way += parsed_per_packed_byte * job.fetched.bytes;
        }
        return more;
    };
    const auto parse = [&](Job& job) { guarded(job, [&] { job.diff = std::exchange(job.fetched.parse, nullptr)(); }); };
    const auto write = [&](Job& job) {
        if (!failure && job.failure) {
            failure = job.failure;
        }
        if (failure) {
            return;
        }
        try {
            batch += apply_diff(std::exchange(job.diff, {}), m_options, editor ? *editor : editor.emplace(m_store));
        } catch (const Refusal&) {
            failure = std::current_exception();
            failed = true;
            return;
        }
        progress().advance(1);
        bytes_under_way -= parsed_per_packed_byte * job.fetched.bytes;
        if (editor->size() > versions_per_batch || std::chrono::steady_clock::now() - batch_start > longest_batch) {
            commit();
        }
    };
    if (count > 1) {
        progress().begin("applying diffs", count);
    }
    while (next < count && !failed) {
        run_pipeline<Job>(read, parse, write);
    }
    commit();
    progress().begin("");
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace osmdex
