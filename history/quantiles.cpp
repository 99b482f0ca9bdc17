#include "history/quantiles.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace osmdex {
namespace {

constexpr size_t most_bins = 32'768;
constexpr uint64_t sign_bit = uint64_t{1} << 63U;

/// Bits that sort as the numbers do.
uint64_t to_ordered_bits(double value) {
    const auto bits = std::bit_cast<uint64_t>(value + 0.0);
    return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

double from_ordered_bits(uint64_t bits) {
    return std::bit_cast<double>((bits & sign_bit) != 0 ? bits ^ sign_bit : ~bits);
}

} // namespace

void Quantiles::add(double value) {
    if (!std::isnan(value)) {
        m_least = m_bins.empty() ? value : std::min(m_least, value);
        m_most = m_bins.empty() ? value : std::max(m_most, value);
        m_bins.emplace_back(to_ordered_bits(value), 1);
        m_is_compact = false;
        compact(2 * most_bins);
    }
}

Quantiles& Quantiles::operator+=(const Quantiles& other) {
    if (!other.m_bins.empty()) {
        m_least = m_bins.empty() ? other.m_least : std::min(m_least, other.m_least);
        m_most = m_bins.empty() ? other.m_most : std::max(m_most, other.m_most);
        m_dropped = std::max(m_dropped, other.m_dropped);
        m_bins.append_range(other.m_bins);
        m_is_compact = false;
        compact(2 * most_bins);
    }
    return *this;
}

void Quantiles::compact(size_t above) {
    if (m_is_compact || m_bins.size() <= above) {
        return;
    }
    std::ranges::sort(m_bins);
    for (;; ++m_dropped) {
        size_t kept = 0;
        for (const auto& [bits, count] : m_bins) {
            const uint64_t leading = bits >> m_dropped << m_dropped;
            if (kept > 0 && m_bins[kept - 1].first == leading) {
                m_bins[kept - 1].second += count;
            } else {
                m_bins[kept++] = {leading, count};
            }
        }
        m_bins.resize(kept);
        if (kept <= most_bins) {
            break;
        }
    }
    m_is_compact = true;
}

double Quantiles::operator()(double share) const {
    if (!(share >= 0 && share <= 1)) {
        fail<UsageError>("a quantile is from 0 to 1, not {}", share);
    }
    if (!m_is_compact) {
        Quantiles settled = *this;
        settled.settle();
        return settled(share);
    }
    uint64_t total = 0;
    for (const auto& [bits, count] : m_bins) {
        total += count;
    }
    const auto value_at = [&](double rank) {
        auto bin = m_bins.begin();
        for (auto left = static_cast<uint64_t>(rank); left >= bin->second; ++bin) {
            left -= bin->second;
        }
        return rank + 1 == static_cast<double>(total) ? m_most : std::fmax(from_ordered_bits(bin->first), m_least);
    };
    const double rank = static_cast<double>(total - 1) * share;
    return total == 0 ? NAN : std::lerp(value_at(std::floor(rank)), value_at(std::ceil(rank)), rank - std::floor(rank));
}

} // namespace osmdex
