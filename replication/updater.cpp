#include "replication/updater.hpp"

#include "base/context.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "replication/feed_place.hpp"
#include "store/compaction.hpp"

namespace osmdex {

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

void Updater::apply_files(const std::vector<ChangeFile>& files) {
    apply_all("", files.size(), [&](size_t i) {
        const auto input = std::make_shared<InputFile>(files[i].open());
        return Fetched{input->file.size(), [&file = files[i], input] {
                           Diff diff = Diff::read_loose(*input, file.path);
                           diff.sources = file.sources;
                           return diff;
                       }};
    });
}

FeedState Updater::attach(Feed& feed, const FeedMatch& match, const GivenPlaces& given) {
    const FeedState newest = feed.newest();
    const Sources before = Snapshot(m_store).state().sources;
    std::vector<Source> moved;
    for (const uint32_t number : match.sources) {
        Source source = before.numbered(number);
        const std::string prefix = before.size() > 1 ? source.name + "=" : "";
        const bool is_new_feed = source.feed_url != feed.name();
        FeedState place;
        if (given.contains(number)) {
            const int64_t sequence = given.at(number);
            if (sequence > newest.sequence) {
                fail<Refusal>("--after-sequence {} is past the end of {}, which is at {}", sequence, feed.name(),
                              newest.sequence);
            }
            place = feed.state(sequence).value_or(FeedState{sequence, 0});
        } else {
            if (is_new_feed && has_missed_edits(m_store, feed, newest, source)) {
                log::warning(
                    "{0} may lack edits that {1} did not have, so it goes back to the time of its file; if that was "
                    "another region's feed, also refresh {0} from a newer extract, to undo what that feed did",
                    source.name, source.feed_url);
                source.forget_place();
            }
            place = find_place(feed, newest, source, prefix);
        }
        source.feed_url = feed.name();
        source.is_feed_confirmed = match.is_named || (is_new_feed ? match.is_confirmed : source.is_feed_confirmed);
        source.sequence = place.sequence;
        source.sequence_time = place.time;
        if (source != before.numbered(number)) {
            moved.push_back(std::move(source));
        }
    }
    if (!moved.empty()) {
        const std::scoped_lock lock(m_mutex);
        commit();
        m_store.write([&](Transaction& transaction) {
            StoreState state = StoreState::read(transaction);
            for (const Source& source : moved) {
                state.sources.numbered(source.number) = source;
            }
            state.write(transaction);
        });
    }
    return newest;
}

ChangeCounts Updater::take_counts(const std::string& feed) {
    const std::scoped_lock lock(m_mutex);
    return std::exchange(m_counts[feed], {});
}

void Updater::catch_up(Feed& feed, const FeedState& newest, const SourceNumbers& attached) {
    const Sources sources = Snapshot(m_store).state().sources;
    int64_t position = newest.sequence;
    for (const uint32_t source : attached) {
        position = std::min(position, sources.numbered(source).sequence);
    }
    apply_all(feed.name(), static_cast<size_t>(newest.sequence - position), [&](size_t i) {
        const int64_t sequence = position + 1 + static_cast<int64_t>(i);
        auto input = std::make_shared<InputFile>(feed.diff(sequence));
        return Fetched{input->file.size(), [&feed, &newest, &attached, input, sequence,
                                            state = sequence == newest.sequence ? newest : feed.state(sequence)] {
                           Diff diff;
                           feed.read_diff(sequence, std::move(*input),
                                          [&](const InputFile& file) { diff = Diff::read(file); });
                           diff.assign_to_feed(sequence, state, newest);
                           diff.sources = attached;
                           return diff;
                       }};
    });
}

void Updater::commit() {
    const auto counts = std::exchange(m_batch_counts, {});
    if (const auto batch = std::move(m_batch); batch && batch->state.commit != batch->base().state().commit) {
        m_store.write([&](Transaction& transaction) { batch->write(transaction); });
        log::debug("committed the diffs up to {}", format_time(batch->state.data_time));
        m_committed();
    }
    for (const auto& [feed, added] : counts) {
        m_counts[feed] += added;
    }
    compact_if_due(m_store);
}

void Updater::apply_one(const std::string& feed, Diff diff) {
    constexpr std::chrono::seconds longest_batch(10);
    const std::scoped_lock lock(m_mutex);
    if (!m_batch) {
        m_batch = std::make_unique<StoreEditor>(m_store);
        m_batch_start = std::chrono::steady_clock::now();
    }
    if (diff.from_feed) {
        // Sources that share a feed may be at different places in it, and another feed may have taken one over.
        std::erase_if(diff.sources, [&](uint32_t number) {
            const Source& source = m_batch->state.sources.numbered(number);
            return source.feed_url != feed || source.sequence + 1 != diff.state->sequence;
        });
        if (diff.sources.empty()) {
            return;
        }
    }
    try {
        m_batch_counts[feed] += apply_diff(std::move(diff), m_options, *m_batch);
    } catch (const Refusal&) {
        throw;
    } catch (...) {
        m_batch.reset(); // it holds half a diff, which another feed's thread must not commit
        m_batch_counts.clear();
        throw;
    }
    if (m_batch->is_full() || std::chrono::steady_clock::now() - m_batch_start > longest_batch) {
        commit();
    }
}

void Updater::apply_all(const std::string& feed, size_t count, const Fetch& fetch) {
    struct Job {
        Fetched fetched;
        Diff diff;
        std::exception_ptr failure;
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
            apply_one(feed, std::exchange(job.diff, {}));
        } catch (const Refusal&) {
            failure = std::current_exception();
            failed = true;
            return;
        }
        progress().advance(1);
        bytes_under_way -= parsed_per_packed_byte * job.fetched.bytes;
    };
    if (count > 1) {
        progress().begin("applying diffs", count);
    }
    while (next < count && !failed) {
        run_pipeline<Job>(read, parse, write);
    }
    const std::scoped_lock lock(m_mutex);
    commit();
    progress().begin("");
    if (failure) {
        std::rethrow_exception(failure);
    }
}

} // namespace osmdex
