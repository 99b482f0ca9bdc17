#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace osmdex {

/// Estimates quantiles in about a megabyte. Up to 32,768 different values it is exact. Past that, it drops as few
/// of their last bits as it must, so the result does not depend on the order of adding and merging.
class Quantiles {
public:
    /// Passes over NaN.
    void add(double value);
    Quantiles& operator+=(const Quantiles& other);

    /// The value at rank (n - 1) * share, interpolated; NaN if there is none. `share` is from 0 to 1.
    double operator()(double share) const;

    /// Makes the calls above faster, until the next value comes.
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
