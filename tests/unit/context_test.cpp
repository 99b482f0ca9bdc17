#include "base/stop.hpp"
#include "base/work_queue.hpp"
#include "history/local_history.hpp"
#include "history/map_reducer.hpp"
#include "small_store.hpp"

#include <gtest/gtest.h>

#include <future>

namespace osmdex {
namespace {

TEST(Contexts, GoAlongToEveryThreadOfTheirJob) {
    const Context job;
    job.limit_memory(12'345'678);
    std::atomic<int> seen = 0;
    const auto look = [&] { seen += memory_budget().total == 12'345'678 ? 1 : 0; };
    job.run([&] {
        parallel_for(1000, [&](size_t) { look(); });
        int left = 100;
        run_pipeline<int>([&](int) { return left-- > 0; }, [&](int) { look(); }, [&](int) { look(); });
        WorkQueue queue(2);
        queue.submit(look);
        queue.flush();
    });
    look();
    EXPECT_EQ(seen, 1201);
}

TEST(Contexts, HoldAJobToItsThreads) {
    const Context job;
    job.limit_threads(1);
    std::atomic<int> running = 0;
    std::atomic<bool> overlapped = false;
    job.run([&] {
        parallel_for(50, [&](size_t) {
            overlapped = ++running > 1 || overlapped;
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            --running;
        });
    });
    EXPECT_FALSE(overlapped);
}

TEST(Contexts, CancelTheirPartsAndNotTheirParents) {
    const Context job;
    const Context first = job.subjob();
    const Context second = job.subjob();
    first.cancel();
    EXPECT_THROW(first.run(throw_if_stopped), Interrupted);
    EXPECT_FALSE(job.is_cancelled() || second.is_cancelled());
    job.cancel();
    EXPECT_TRUE(second.is_cancelled());
    EXPECT_FALSE(stop_requested());
}

// Each diff moves all the nodes, so a reader that saw half of one would find two places.
TEST(Contexts, EightReadersBesideAWriterAreCancelledOneByOne) {
    constexpr int node_count = 3000;
    const auto nodes_of = [](int version) {
        std::string opl;
        for (int id = 1; id <= node_count; ++id) {
            opl += fmt::format("n{} v{} Ta=b x{} y1\n", id, version, version % 30);
        }
        return opl;
    };
    SmallStore small(nodes_of(1));
    struct Reader {
        Context job;
        std::atomic<int> answers = 0;
        std::future<void> ended;
    };
    std::array<Reader, 8> readers;
    const auto read_for_ever = [&](Reader& reader) {
        while (true) {
            const auto places = snapshots(open_store_history(small.path()))
                                    .latest()
                                    .aggregate_by([](const EntitySnapshot& node) { return node.entity().location.x; })
                                    .count();
            EXPECT_EQ(places.size(), 1U);
            EXPECT_EQ(places.begin()->second, node_count);
            ++reader.answers;
        }
    };
    for (Reader& reader : readers) {
        reader.ended = std::async(std::launch::async, [&] { reader.job.run([&] { read_for_ever(reader); }); });
    }
    for (int version = 1; Reader& reader : readers) {
        ++version;
        small.apply(nodes_of(version), version);
        // It still answers after those before it were cancelled.
        const int answers = reader.answers;
        EXPECT_TRUE(test::eventually([&] { return reader.answers > answers; }));
        reader.job.cancel();
        EXPECT_THROW(reader.ended.get(), Interrupted);
    }
}

} // namespace
} // namespace osmdex
