// The library on a map that is small enough to work out by hand.

#include "history/local_history.hpp"
#include "history/map_reducer.hpp"
#include "support/feed.hpp"

#include <gmock/gmock.h>

#include <random>

namespace osmdex::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;
using testing::Pair;
using testing::ThrowsMessage;

constexpr double equator_degree = 111'319.490793; // 6378137 m * pi / 180

Time year(int number) {
    return *parse_time(std::to_string(number));
}

std::shared_ptr<const History> history_of_opl(const std::string& opl) {
    const TempDir dir;
    return open_history({dir.write("map.osh.opl", opl)});
}

/// Three benches, and a path along the equator that grows from 2 degrees to 4.
std::shared_ptr<const History> benches() {
    return history_of_opl(R"(n1 v1 t2019-06-01T00:00:00Z c1 i1 Tamenity=bench x1 y1
n1 v2 t2020-06-01T00:00:00Z c2 i2 Tamenity=bench x3 y1
n2 v1 t2019-06-01T00:00:00Z c1 i1 Tamenity=bench x1 y1
n2 v2 t2021-06-01T00:00:00Z c3 i3 dD
n6 v1 t2021-01-01T00:00:00Z c4 i2 Tamenity=bench x3 y1
n8 v1 t2019-06-01T00:00:00Z c1 i1 x0 y0
n9 v1 t2019-06-01T00:00:00Z c1 i1 x2 y0
n9 v2 t2020-06-01T00:00:00Z c2 i2 x4 y0
w1 v1 t2019-06-01T00:00:00Z c1 i1 Thighway=path Nn8,n9
)");
}

Id id_of_snapshot(const EntitySnapshot& snapshot) {
    return snapshot.entity().id;
}

/// 1, 1, 1, 2, 2, 6, 6.
MapReducer<EntitySnapshot, Id> bench_ids() {
    return snapshots(benches()).timestamps("2020/2022/P1Y").filter("amenity=bench").map(id_of_snapshot);
}

constexpr Id many_nodes = 60'000;

/// The ids from 1 up, in many partitions.
MapReducer<EntitySnapshot, Id> many_ids() {
    std::string opl;
    for (Id id = 1; id <= many_nodes; ++id) {
        opl += fmt::format("n{} v1 t2020-01-01T00:00:00Z Ta=b x1 y1\n", id);
    }
    return snapshots(history_of_opl(opl)).latest().map(id_of_snapshot);
}

TEST(MapReducers, ReduceTheirItems) {
    const auto ids = bench_ids();
    EXPECT_THAT(ids.collect(), ElementsAre(1, 1, 1, 2, 2, 6, 6));
    EXPECT_EQ(ids.count(), 7);
    EXPECT_EQ(ids.sum(), 19);
    EXPECT_EQ(ids.sum([](Id) { return 2'000'000'000; }), 14'000'000'000);
    EXPECT_DOUBLE_EQ(ids.average(), 19 / 7.0);
    EXPECT_DOUBLE_EQ(ids.weighted_average([](Id id) { return std::pair(id, id); }), 83 / 19.0);
    EXPECT_THAT(ids.uniq(), ElementsAre(1, 2, 6));
    EXPECT_EQ(ids.count_uniq([](Id id) { return id % 2; }), 2);
    EXPECT_EQ(ids.estimated_median(), 2);
    EXPECT_EQ(ids.estimated_median(std::negate()), -2);
    EXPECT_EQ(ids.estimated_quantile(0.75), 4);
    EXPECT_THAT(ids.estimated_quantiles({0, 1}), ElementsAre(1, 6));
    EXPECT_THAT(ids.estimated_quantiles({0.25}, std::negate()), ElementsAre(-4));
    EXPECT_EQ(ids.estimated_quantiles()(0.75), 4);
    EXPECT_EQ(ids.estimated_quantiles(std::negate())(0), -6);
    EXPECT_EQ(ids.reduce([] { return Id{1}; }, std::multiplies()), 144);
    EXPECT_EQ(ids.reduce([] { return std::string(); },
                         [](std::string text, Id id) { return std::move(text) + std::to_string(id); }, std::plus()),
              "1112266");
    std::atomic<Id> sum = 0;
    ids.for_each([&](Id id) { sum += id; });
    EXPECT_EQ(sum, 19);
}

TEST(MapReducers, ReduceNothing) {
    const auto none = bench_ids().filter("name=*");
    EXPECT_EQ(none.count(), 0);
    EXPECT_EQ(none.sum(), 0);
    EXPECT_THAT(none.average(), IsNan());
    EXPECT_THAT(none.estimated_median(), IsNan());
    EXPECT_THAT(none.uniq(), IsEmpty());
    auto stream = none.stream();
    EXPECT_TRUE(stream.begin() == stream.end());
}

TEST(MapReducers, RunStepsInOrderAndFiltersAtTheSource) {
    const auto ids = bench_ids();
    const auto twice = ids.filter([](Id id) { return id > 1; }).flat_map([](Id id) { return std::array{id, -id}; });
    EXPECT_THAT(twice.filter("id:(1..2)").collect(), ElementsAre(2, -2, 2, -2));
    EXPECT_EQ(ids.count(), 7);
    const auto lists = ids.filter([](Id id) { return id != 2; }).group_by_entity();
    EXPECT_THAT(lists.collect(), ElementsAre(ElementsAre(1, 1, 1), ElementsAre(6, 6)));
}

TEST(MapReducers, AggregateWithEveryCombinationOfKeys) {
    const auto by_parity = bench_ids().aggregate_by([](Id id) { return id % 2; }, {7});
    EXPECT_THAT(by_parity.count(), ElementsAre(Pair(0, 4), Pair(1, 3), Pair(7, 0)));
    EXPECT_THAT(by_parity.estimated_median(), ElementsAre(Pair(0, 4), Pair(1, 1), Pair(7, IsNan())));
    const auto sums = by_parity.aggregate_by_timestamp().sum();
    EXPECT_EQ(sums.size(), 9);
    EXPECT_EQ(sums.at({0, year(2021)}), 8);
    EXPECT_EQ(sums.at({7, year(2021)}), 0);

    std::map<Id, size_t> sizes;
    by_parity.for_each([&](Id key, const std::vector<Id>& items) { sizes[key] = items.size(); });
    EXPECT_THAT(sizes, ElementsAre(Pair(0, 4), Pair(1, 3), Pair(7, 0)));
    std::map<Id, Id> streamed;
    for (const auto& [key, id] : by_parity.stream()) {
        streamed[key] += id;
    }
    EXPECT_THAT(streamed, ElementsAre(Pair(0, 16), Pair(1, 3)));
}

TEST(MapReducers, AggregateByATimeOfTheUsers) {
    const auto from = [](Time start) { return [start](Id id) { return start + id * 100 * seconds_per_day; }; };
    EXPECT_THAT(bench_ids().aggregate_by_timestamp(from(year(2020))).count(),
                ElementsAre(Pair(year(2020), 5), Pair(year(2021), 2), Pair(year(2022), 0)));
    EXPECT_THAT([&] { bench_ids().aggregate_by_timestamp(from(year(2021))).count(); },
                ThrowsMessage<Error>(HasSubstr("outside")));
}

TEST(MapReducers, ClipToAreasAndZonesForEarlierStepsToo) {
    const auto degrees = [](double count) { return DoubleNear(count * equator_degree, 0.1); };
    const auto lengths = snapshots(benches()).timestamps("2021").filter("type:way").map(&EntitySnapshot::length);
    EXPECT_THAT(lengths.sum(), degrees(4));
    const auto inside = lengths.area_of_interest(Region::from_box("1,-1,9,1"));
    EXPECT_THAT(inside.area_of_interest(Region::from_box("0,0,2,1")).sum(), degrees(1));
    const std::map<Id, Region> zones{
        {1, Region::from_box("0,-1,2,1")}, {2, Region::from_box("0,-1,3,1")}, {3, Region::from_box("7,7,8,8")}};
    EXPECT_THAT(inside.aggregate_by_geometry(zones).sum(),
                ElementsAre(Pair(1, degrees(1)), Pair(2, degrees(2)), Pair(3, 0)));

    const auto across = history_of_opl(dated("n1 v1 x179 y0\nn2 v1 x-179 y0\nw1 v1 Nn1,n2", day(0)));
    EXPECT_THAT(snapshots(across)
                    .latest()
                    .area_of_interest(Region::from_box("179.5,-1,180,1"))
                    .map(&EntitySnapshot::length)
                    .sum(),
                degrees(0.5));
}

TEST(MapReducers, GiveContributionsThatOutliveTheirSource) {
    const auto edits = contributions(benches()).timestamps("2020/").collect();
    ASSERT_EQ(edits.size(), 4); // an open end takes in the newest edit, the deletion
    EXPECT_TRUE(edits[1].is(ContributionType::deletion));
    EXPECT_EQ(edits[1].before->entity().tag("amenity"), "bench");
    EXPECT_FALSE(edits[1].entity().visible());
    EXPECT_TRUE(edits[2].is(ContributionType::creation));
    EXPECT_TRUE(edits[3].is(ContributionType::geometry_change));
    EXPECT_EQ(edits[3].contributor, 2);
    EXPECT_NEAR(edits[3].after->length() - edits[3].before->length(), 2 * equator_degree, 0.1);
}

TEST(MapReducers, GiveTheSameBitsOnAnyNumberOfThreads) {
    const auto ids = many_ids();
    const auto answer = [&](size_t threads) {
        limit_threads(threads);
        const auto inverses = ids.map([](Id id) { return 1.0 / static_cast<double>(id); });
        return std::tuple(inverses.sum(), inverses.estimated_median(), ids.collect());
    };
    const auto alone = answer(1);
    EXPECT_TRUE(alone == answer(0));
    EXPECT_NEAR(std::get<0>(alone), std::log(many_nodes) + std::numbers::egamma, 1e-4);
    EXPECT_TRUE(std::ranges::is_sorted(std::get<2>(alone)));
}

TEST(MapReducers, PassOnExceptionsAndCanBeCancelled) {
    const auto ids = many_ids();
    const auto drain = [](const MapReducer<EntitySnapshot, Id>& query) {
        Id sum = 0;
        for (const Id id : query.stream()) {
            sum += id;
        }
        return sum;
    };
    const auto throwing = ids.map([](Id id) { return id == 30'000 ? throw std::range_error("mine") : id; });
    EXPECT_THROW(throwing.count(), std::range_error);
    EXPECT_THROW(drain(throwing), std::range_error);

    std::stop_source stop;
    std::atomic<Id> seen = 0;
    const auto counted = ids.filter([&](Id) { return ++seen > 0; });
    const auto stopping = counted.cancel_on(stop.get_token()).filter([&](Id) { return stop.request_stop(); });
    EXPECT_THROW(stopping.count(), Interrupted);
    EXPECT_LT(seen, 1000);
    EXPECT_THROW(drain(stopping), Interrupted);
    EXPECT_THAT([&] { ids.timeout(Duration(0)).count(); }, ThrowsMessage<Error>(HasSubstr("time-out")));
    EXPECT_EQ(drain(ids), many_nodes * (many_nodes + 1) / 2);

    limit_threads(2);
    seen = 0;
    {
        auto stream = counted.stream();
        stream.begin();
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    limit_threads(0);
    EXPECT_LT(seen, 4000) << "a stream ran far ahead of its reader, or on after it";
}

TEST(HistoryQuantiles, AreExactOrCloseWhateverTheOrder) {
    std::mt19937 random(6);
    for (const size_t size : {1, 2, 7, 1000, 32'768, 150'000}) {
        std::vector<double> values(size);
        std::array<Quantiles, 3> parts;
        for (double& value : values) {
            value = std::lognormal_distribution(0.0, 3.0)(random) * (random() % 4 == 0 ? -1 : 1);
            parts.at(random() % 3).add(value);
        }
        parts[0] += parts[1] += parts[2];
        std::ranges::sort(values);
        Quantiles sorted;
        sorted.add(NAN);
        std::ranges::for_each(values, [&](double value) { sorted.add(value); });
        sorted.settle();
        parts[0].settle();
        for (const double share : {0.0, 0.001, 0.1, 0.5, 0.77, 0.999, 1.0}) {
            const double rank = share * static_cast<double>(size - 1);
            const double low = values[static_cast<size_t>(rank)];
            const double exact = low + (values[static_cast<size_t>(std::ceil(rank))] - low) * std::fmod(rank, 1);
            EXPECT_NEAR(sorted(share), exact, std::abs(exact) * (size <= 32'768 ? 1e-12 : 2e-3)) << size;
            EXPECT_EQ(parts[0](share), sorted(share)) << size;
        }
    }
    EXPECT_THROW(Quantiles()(1.5), UsageError);
}

TEST(HistoryTimes, RangesFollowTheCalendarFromEitherEnd) {
    std::mt19937 random(6);
    for (int round = 0; round < 300; ++round) {
        const Time start = year(2000) + static_cast<Time>(random() % 700'000'000);
        const Time end = start + static_cast<Time>(random() % 200'000'000);
        const int months = static_cast<int>(random() % 15);
        const int hours = static_cast<int>(random() % 2) * 12 + (months == 0 ? 2000 : 0);
        const int sign = round % 2 == 0 ? 1 : -1;
        std::set<Time> expected;
        for (int k = 0;; k += sign) {
            const std::time_t origin = sign > 0 ? start : end;
            std::tm date = *std::gmtime(&origin);
            std::tm month_end{};
            month_end.tm_year = date.tm_year;
            month_end.tm_mon = (date.tm_mon += k * months) + 1;
            timegm(&month_end);
            date.tm_mday = std::min(date.tm_mday, month_end.tm_mday);
            const Time time = timegm(&date) + k * hours * seconds_per_hour;
            if (time < start || time > end) {
                break;
            }
            expected.insert(time);
        }
        const auto period = fmt::format("P{}Y{}MT{}H", months / 12, months % 12, hours);
        EXPECT_THAT(time_range(start, end, period, sign > 0 ? CountFrom::start : CountFrom::end),
                    testing::ElementsAreArray(expected));
    }
}

TEST(HistoryTimes, ListsAreSortedSetsAndNonsenseIsRefused) {
    EXPECT_THAT(parse_times("2021,/2020,20210101,2022-01/", {year(2019), year(2023)}),
                ElementsAre(year(2019), year(2020), year(2021), year(2022), year(2023)));
    for (const char* text : {"", "soon", "2021/2020", "2020/2021/P0D", "2020/2021/1M", "2020/2021/P1H",
                             "2020/2021/PT1S", "2020-02-30", "2020/2021/P1M/P1M"}) {
        EXPECT_THROW(parse_times(text), UsageError) << text;
    }
}

} // namespace
} // namespace osmdex::test
