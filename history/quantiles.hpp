#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace osmdex {

/// Estimates quantiles in about a megabyte. Up to 32,768 different values it is exact. Past that, it drops low bits
/// from all values until no more than that many differ. Unlike sampling, this gives the same result in whatever order
/// values are added and merged.
class Quantiles {
public:
    /// Passes over NaN.
    void add(double value);
    Quantiles& operator+=(const Quantiles& other);

    /// The quantile for a `share` from 0 to 1, so 0.5 gives the median. That is the value at position (n - 1) * share
    /// in sorted order, interpolated; NaN if there are no values.
    double operator()(double share) const;

    /// Sorts the values once, so that each call of `operator()` need not. Adding a value undoes that.
    void settle() { compact(0); }

private:
    void compact(size_t above);

    std::vector<std::pair<uint64_t, uint64_t>> m_bins; ///< leading bits, and how many values have them
    unsigned m_dropped = 0;
    bool m_is_compact = true;
    double m_least = 0;
    double m_most = 0;
};

} // namespace osmdex
