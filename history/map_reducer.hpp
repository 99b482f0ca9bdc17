#pragma once

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "history/reducers.hpp"
#include "history/stream.hpp"
#include "history/views.hpp"

#include <map>
#include <tuple>

namespace osmdex {

/// An immutable query: each call returns a new one, and nothing is read before a reduction. `Root` is what the
/// source gives, `Item` what the steps so far make of it, and `Keys` what it is aggregated by. The functions that
/// it is given are called on several threads at once.
template <typename Root, typename Item = Root, typename... Keys>
class MapReducer : public Reducers<MapReducer<Root, Item, Keys...>, Item> {
    using Key = std::tuple<Keys...>;
    using Emit = Callback<const Key&, const Item&>;
    using Chain = std::function<void(const Root&, Emit)>;
    template <typename Function>
    using Result = std::decay_t<std::invoke_result_t<const Function&, const Item&>>;
    static constexpr bool is_by_entity = std::ranges::range<Root>;

public:
    MapReducer(std::shared_ptr<const History> history, Scope scope)
        : m_history(std::move(history)), m_scope(std::move(scope)),
          m_chain([](const Root& root, Emit emit) { emit({}, root); }) {}

    // Settings for what is read. They apply to the source, even if they are called after `map` or another step.

    /// If this is called several times, only what lies in all of the areas counts.
    MapReducer area_of_interest(const Region& area) const {
        return with([&](Scope& scope) { scope.areas.emplace_back(area); });
    }
    /// As for `parse_times`: `2020-01-01`, `2010/2020/P1Y`.
    MapReducer timestamps(std::string_view times) const {
        return timestamps(parse_times(times, m_scope.limits_in(m_history->coverage())));
    }
    MapReducer timestamps(std::vector<Time> times) const {
        static_assert(sizeof...(Keys) == 0, "give the times before aggregating");
        if (times.empty() || times.size() > most_times) {
            fail<UsageError>("a query takes from 1 to {} times", most_times);
        }
        sort_unique(times);
        return with([&](Scope& scope) { scope.times = times; });
    }
    /// Clears the times, so that the query reads the latest state, or all contributions.
    MapReducer latest() const {
        static_assert(sizeof...(Keys) == 0, "give the times before aggregating");
        return with([](Scope& scope) { scope.times.clear(); });
    }
    /// An expression in the filter language. Several are joined by `and`.
    MapReducer filter(std::string_view expression) const { return filter(Filter(std::string(expression))); }
    MapReducer filter(const Filter& parsed) const {
        return with([&](Scope& scope) { scope.filter = scope.filter & parsed; });
    }
    /// A reduction then throws Interrupted soon after a stop is requested.
    MapReducer cancel_on(const std::stop_token& stop) const {
        return with([&](Scope& scope) { scope.stop = stop; });
    }
    MapReducer timeout(Duration limit) const {
        return with([&](Scope& scope) { scope.timeout = limit; });
    }

    // Steps, which run in order.

    template <typename Mapper>
    auto map(Mapper mapper) const {
        return then<Result<Mapper>>([mapper](const Item& item, const auto& next) { next(std::invoke(mapper, item)); });
    }

    /// `mapper` returns a range, whose values become the items.
    template <typename Mapper>
    auto flat_map(Mapper mapper) const {
        return then<std::ranges::range_value_t<Result<Mapper>>>([mapper](const Item& item, const auto& next) {
            for (const auto& value : std::invoke(mapper, item)) {
                next(value);
            }
        });
    }

    template <std::predicate<const Item&> Predicate>
    MapReducer filter(Predicate predicate) const {
        return then<Item>([predicate](const Item& item, const auto& next) {
            if (std::invoke(predicate, item)) {
                next(item);
            }
        });
    }

    /// Makes one list, in the order of time, of each entity's items.
    auto group_by_entity() const {
        static_assert(!is_by_entity && sizeof...(Keys) == 0, "group by entity once, and before aggregating");
        using Grouped = MapReducer<std::vector<Root>, std::vector<Item>>;
        return Grouped(*this, {}, [chain = m_chain](const std::vector<Root>& roots, typename Grouped::Emit emit) {
            std::vector<Item> items;
            for (const Root& root : roots) {
                chain(root, [&](const Key&, const Item& item) { items.push_back(item); });
            }
            if (!items.empty()) {
                emit({}, items);
            }
        });
    }

    // Aggregations. Each adds a level to the keys, and a result has every combination of the levels' keys.

    /// The keys in `zero_fill` are in the result even if no item has them.
    template <typename Indexer>
    auto aggregate_by(Indexer indexer, std::set<Result<Indexer>> zero_fill = {}) const {
        return keyed(std::move(zero_fill), [indexer](const Chain& chain, const Root& root, const auto& emit) {
            chain(root, [&](const Key& key, const Item& item) { emit(key, std::invoke(indexer, item), item); });
        });
    }

    /// By the time of the snapshot, or the start of the contribution's interval.
    auto aggregate_by_timestamp() const {
        static_assert(!is_by_entity, "say which time a list of items has");
        const std::vector<Time> labels = m_scope.labels_in(m_history->coverage());
        return keyed(std::set(labels.begin(), labels.end()),
                     [labels](const Chain& chain, const Root& root, const auto& emit) {
                         const Time label = label_of(root.timestamp, labels);
                         chain(root, [&](const Key& key, const Item& item) { emit(key, label, item); });
                     });
    }

    /// By the last of the query's times that is not after `indexer(item)`, which must lie in their range.
    template <typename Indexer>
    auto aggregate_by_timestamp(Indexer indexer) const {
        const std::vector<Time> times = m_scope.times_in(m_history->coverage());
        const std::vector<Time> labels = m_scope.labels_in(m_history->coverage());
        const auto label = [indexer, times](const Item& item) {
            const Time time = std::invoke(indexer, item);
            if (time < times.front() || time > times.back()) {
                fail("{} is outside the query's times", format_time(time));
            }
            return label_of(time, times);
        };
        return aggregate_by(label, {labels.begin(), labels.end()});
    }

    /// Each zone gets the items that reach into it. All steps, earlier ones too, see them clipped to it.
    template <typename Name>
    auto aggregate_by_geometry(const std::map<Name, Region>& zones) const {
        static_assert(!is_by_entity, "a list of items cannot be clipped");
        std::vector<Name> names;
        std::vector<Zone> indexed_zones;
        for (const auto& [name, region] : zones) {
            names.push_back(name);
            indexed_zones.emplace_back(region);
        }
        const auto index = std::make_shared<const ZoneIndex>(indexed_zones);
        return with([&](Scope& scope) { scope.reaches.push_back(reach_of(indexed_zones)); })
            .keyed(std::set(names.begin(), names.end()),
                   [names, index](const Chain& chain, const Root& root, const auto& emit) {
                       for (const size_t zone : index->near(root.reach())) {
                           if (Root inside = root; inside.clip((*index)[zone])) {
                               chain(inside, [&](const Key& key, const Item& item) { emit(key, names[zone], item); });
                           }
                       }
                   });
    }

    // Reductions; Reducers has the rest.

    /// Like `reduce`, but `add(state, item)` and `merge(state, other)` modify `state` instead of returning a new one,
    /// and `finish(state)` turns it into the result. The partitions' states are merged one at a time, in the order of
    /// ids.
    template <typename Make, typename Add, typename Merge, typename Finish = std::identity>
    auto fold(Make make, Add add, Merge merge, Finish finish = {}) const {
        using States = std::map<Key, std::invoke_result_t<Make&>>;
        const auto state_of = [&](States& states, const Key& key) -> auto& {
            const auto found = states.lower_bound(key);
            return (found != states.end() && found->first == key ? found : states.emplace_hint(found, key, make()))
                ->second;
        };
        States total;
        run<States>([&](States& states, const Key& key, const Item& item) { add(state_of(states, key), item); },
                    [](States&) {},
                    [&](States& states) {
                        for (auto& [key, state] : states) {
                            merge(state_of(total, key), state);
                        }
                    });
        if constexpr (sizeof...(Keys) == 0) {
            return finish(std::move(state_of(total, {})));
        } else {
            std::map<std::decay_t<decltype(shown(std::declval<Key>()))>, std::decay_t<decltype(finish(make()))>>
                results;
            combine(levels_of(total, std::index_sequence_for<Keys...>()), [&](const Key& key) {
                const auto found = total.find(key);
                results.emplace_hint(results.end(), shown(key),
                                     finish(found != total.end() ? std::move(found->second) : make()));
            });
            return results;
        }
    }

    /// Calls `action(item)` on several threads at once or, after an aggregation, `action(key, items)` on this one.
    template <typename Action>
    void for_each(Action action) const {
        if constexpr (sizeof...(Keys) == 0) {
            run<int>([&](int&, const Key&, const Item& item) { action(item); }, [](int&) {}, [](int&) {});
        } else {
            for (const auto& [key, items] : this->collect()) {
                action(key, items);
            }
        }
    }

    /// The items or, after an aggregation, pairs of a key and an item; in no set order, and in bounded memory.
    auto stream() const {
        using Value = decltype(entry(std::declval<Key>(), std::declval<Item>()));
        using Chunk = std::vector<Value>;
        return Stream<Value>([query = *this](const typename Stream<Value>::Push& push, const std::stop_token& dropped) {
            constexpr size_t chunk_size = 256;
            std::stop_source either;
            const std::stop_callback on_drop(dropped, [&] { either.request_stop(); });
            const std::stop_callback on_cancel(query.m_scope.stop, [&] { either.request_stop(); });
            query.cancel_on(either.get_token())
                .template run<Chunk>(
                    [](Chunk& chunk, const Key& key, const Item& item) { chunk.push_back(entry(key, item)); },
                    [&](Chunk& chunk) {
                        if (chunk.size() >= chunk_size) {
                            push(std::exchange(chunk, {}));
                        }
                    },
                    [&](Chunk& chunk) { push(std::move(chunk)); });
        });
    }

private:
    template <typename OtherRoot, typename OtherItem, typename... OtherKeys>
    friend class MapReducer;
    using Levels = std::tuple<std::set<Keys>...>;

    template <typename Earlier>
    MapReducer(const Earlier& earlier, Levels zero_fill, Chain chain)
        : m_history(earlier.m_history), m_scope(earlier.m_scope), m_chain(std::move(chain)),
          m_zero_fill(std::move(zero_fill)) {}

    template <typename Change>
    MapReducer with(Change change) const {
        MapReducer changed = *this;
        change(changed.m_scope);
        return changed;
    }

    template <typename NextItem, typename Transform>
    auto then(Transform transform) const {
        using Next = MapReducer<Root, NextItem, Keys...>;
        return Next(*this, m_zero_fill, [chain = m_chain, transform](const Root& root, typename Next::Emit emit) {
            chain(root, [&](const Key& key, const Item& item) {
                transform(item, [&](const NextItem& next) { emit(key, next); });
            });
        });
    }

    template <typename Level, typename Assign>
    auto keyed(std::set<Level> zero_fill, const Assign& assign) const {
        using Next = MapReducer<Root, Item, Keys..., Level>;
        return Next(*this, std::tuple_cat(m_zero_fill, std::make_tuple(std::move(zero_fill))),
                    [chain = m_chain, assign](const Root& root, typename Next::Emit emit) {
                        assign(chain, root, [&](const Key& key, const Level& level, const Item& item) {
                            emit(std::tuple_cat(key, std::tuple<Level>(level)), item);
                        });
                    });
    }

    static Time label_of(Time time, const std::vector<Time>& labels) {
        return std::upper_bound(labels.begin() + 1, labels.end(), time)[-1];
    }

    /// The key as results have it: the value itself after one aggregation, and a tuple after several.
    static auto shown(const Key& key) {
        if constexpr (sizeof...(Keys) == 1) {
            return std::get<0>(key);
        } else {
            return key;
        }
    }

    static auto entry(const Key& key, const Item& item) {
        if constexpr (sizeof...(Keys) == 0) {
            return item;
        } else {
            return std::pair(shown(key), item);
        }
    }

    template <typename States, size_t... Level>
    Levels levels_of(const States& states, std::index_sequence<Level...> /*levels*/) const {
        Levels levels = m_zero_fill;
        for (const auto& [key, state] : states) {
            (std::get<Level>(levels).insert(std::get<Level>(key)), ...);
        }
        check_result_size((static_cast<double>(std::get<Level>(levels).size()) * ...));
        return levels;
    }

    template <typename Visit, typename... Chosen>
    static void combine(const Levels& levels, const Visit& visit, const Chosen&... chosen) {
        if constexpr (sizeof...(Chosen) == sizeof...(Keys)) {
            visit(Key(chosen...));
        } else {
            for (const auto& key : std::get<sizeof...(Chosen)>(levels)) {
                combine(levels, visit, chosen..., key);
            }
        }
    }

    /// Runs the query. Each partition collects into its own `Share`: `take` is called for each item, `entity_done`
    /// after each entity, and `done` when the partition is finished.
    template <typename Share>
    void run(Callback<Share&, const Key&, const Item&> take, Callback<Share&> entity_done,
             Callback<Share&> done) const {
        m_scope.check(m_history->coverage());
        const Viewer viewer(m_scope, m_history->coverage());
        m_history->scan(m_scope, [&] {
            const auto share = std::make_shared<Share>();
            const auto add = [&, share](const std::shared_ptr<const Timeline>& timeline) {
                const auto pass_on = [&](const Root& root) {
                    m_chain(root, [&](const Key& key, const Item& item) { take(*share, key, item); });
                };
                if constexpr (is_by_entity) {
                    using One = typename Root::value_type;
                    Root roots;
                    viewer.read(timeline, Callback<const One&>([&](const One& one) { roots.push_back(one); }));
                    pass_on(roots);
                } else {
                    viewer.read(timeline, Callback<const Root&>(pass_on));
                }
                entity_done(*share);
            };
            return Partition{add, [&, share] { done(*share); }};
        });
    }

    std::shared_ptr<const History> m_history;
    Scope m_scope;
    Chain m_chain;
    Levels m_zero_fill;
};

/// The first of each month since 2008, which is what a query reads unless it is given other times.
inline std::vector<Time> default_times() {
    return time_range(*parse_time("2008"), now(), "P1M");
}

/// The entities as they stood at each of the query's times.
inline MapReducer<EntitySnapshot> snapshots(std::shared_ptr<const History> history) {
    return {std::move(history), {.view = View::snapshots, .times = default_times()}};
}

/// The edits from the first of the query's times to before the last.
inline MapReducer<Contribution> contributions(std::shared_ptr<const History> history) {
    return {std::move(history), {.view = View::contributions, .times = default_times()}};
}

} // namespace osmdex
