#pragma once

#include "history/quantiles.hpp"

#include <cmath>
#include <functional>
#include <set>
#include <vector>

namespace osmdex {

/// The reductions that every MapReducer has, in terms of its `fold`. Where they take a `mapper`, they reduce what
/// that makes of each item. After an aggregation, each returns a map from the keys to such results.
template <typename Self, typename Item>
class Reducers {
    template <typename Mapper>
    using Mapped = std::decay_t<std::invoke_result_t<const Mapper&, const Item&>>;

public:
    /// `identity()` makes a fresh state for each partition, `accumulator(state, item)` returns it with one item
    /// more, and `combiner(state, state)` returns two as one. States are moved, so take them by value.
    template <typename Identity, typename Accumulator, typename Combiner>
    auto reduce(Identity identity, Accumulator accumulator, Combiner combiner) const {
        return self().fold(
            identity, [&](auto& state, const Item& item) { state = accumulator(std::move(state), item); },
            [&](auto& state, auto& other) { state = combiner(std::move(state), std::move(other)); });
    }

    template <typename Identity, typename Accumulator>
    auto reduce(Identity identity, Accumulator accumulator) const {
        return reduce(identity, accumulator, accumulator);
    }

    auto count() const {
        return sum([](const Item&) { return uint64_t{1}; });
    }

    /// Whole numbers are summed in 64 bits.
    template <typename Mapper = std::identity>
    auto sum(Mapper mapper = {}) const {
        using Sum = std::common_type_t<Mapped<Mapper>,
                                       std::conditional_t<std::is_floating_point_v<Mapped<Mapper>>, double, int64_t>>;
        return self().fold([] { return Sum{}; },
                           [&](Sum& total, const Item& item) { total += std::invoke(mapper, item); }, add_up);
    }

    template <typename Mapper = std::identity>
    auto average(Mapper mapper = {}) const {
        return weighted_average([&](const Item& item) { return std::pair(std::invoke(mapper, item), 1); });
    }

    /// Each item, or what `mapper` makes of it, must be a pair of a value and its weight.
    template <typename Mapper = std::identity>
    auto weighted_average(Mapper mapper = {}) const {
        using Sums = std::pair<double, double>;
        const auto add = [](Sums& sums, const Sums& more) {
            sums = {sums.first + more.first, sums.second + more.second};
        };
        const auto weigh = [&](Sums& sums, const Item& item) {
            const auto [value, weight] = std::invoke(mapper, item);
            add(sums, {static_cast<double>(value) * static_cast<double>(weight), static_cast<double>(weight)});
        };
        return self().fold([] { return Sums{}; }, weigh, add,
                           [](const Sums& sums) { return sums.second != 0 ? sums.first / sums.second : NAN; });
    }

    template <typename Mapper = std::identity>
    auto uniq(Mapper mapper = {}) const {
        return distinct(mapper, [](auto values) { return values; });
    }

    template <typename Mapper = std::identity>
    auto count_uniq(Mapper mapper = {}) const {
        return distinct(mapper, [](const auto& values) { return uint64_t{values.size()}; });
    }

    template <typename Mapper = std::identity>
    auto estimated_median(Mapper mapper = {}) const {
        return estimated_quantile(0.5, mapper);
    }

    template <typename Mapper = std::identity>
    auto estimated_quantile(double share, Mapper mapper = {}) const {
        return sketch(mapper, [&](const Quantiles& quantiles) { return quantiles(share); });
    }

    template <typename Mapper = std::identity>
    auto estimated_quantiles(const std::vector<double>& shares, Mapper mapper = {}) const {
        return sketch(mapper, [&](const Quantiles& quantiles) {
            std::vector<double> values = shares;
            for (double& value : values) {
                value = quantiles(value);
            }
            return values;
        });
    }

    /// The result is a function from any share to its quantile.
    template <std::invocable<const Item&> Mapper = std::identity>
    auto estimated_quantiles(Mapper mapper = {}) const {
        return sketch(mapper, [](const Quantiles& quantiles) { return quantiles; });
    }

    auto collect() const {
        using List = std::vector<Item>;
        return self().fold([] { return List(); }, [](List& list, const Item& item) { list.push_back(item); },
                           [](List& list, List& more) { std::move(more.begin(), more.end(), back_inserter(list)); });
    }

private:
    static constexpr auto add_up = [](auto& total, const auto& more) { total += more; };

    const Self& self() const { return static_cast<const Self&>(*this); }

    template <typename Mapper, typename Finish>
    auto distinct(const Mapper& mapper, Finish finish) const {
        using Set = std::set<Mapped<Mapper>>;
        return self().fold([] { return Set(); },
                           [&](Set& set, const Item& item) { set.insert(std::invoke(mapper, item)); },
                           [](Set& set, Set& more) { set.merge(more); }, finish);
    }

    template <typename Mapper, typename Finish>
    auto sketch(const Mapper& mapper, Finish finish) const {
        return self().fold(
            [] { return Quantiles(); },
            [&](Quantiles& all, const Item& item) { all.add(static_cast<double>(std::invoke(mapper, item))); }, add_up,
            [&](Quantiles all) {
                all.settle();
                return finish(std::move(all));
            });
    }
};

} // namespace osmdex
