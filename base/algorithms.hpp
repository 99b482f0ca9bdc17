#pragma once

#include <algorithm>
#include <vector>

namespace osmdex {

template <typename Value>
void sort_unique(std::vector<Value>& values) {
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
}

template <typename Value, typename Range>
void append(std::vector<Value>& values, const Range& more) {
    values.insert(values.end(), more.begin(), more.end());
}

} // namespace osmdex
