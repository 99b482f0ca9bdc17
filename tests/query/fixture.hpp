#pragma once

#include "support/opl.hpp"
#include "support/proxy.hpp"
#include "support/store.hpp"

#include <gmock/gmock.h>

namespace osmdex::test {

class QueryFixture : public StoreServerTest {
protected:
    /// The URL is the real cluster's unless the options have one.
    Args query_args(const Args& options) const {
        const Args args = Args{"query", "--index", alias()} + options;
        return std::ranges::contains(options, "--url") ? args : args + Args{"--url", cluster_url()};
    }

    Outcome query(const Args& options) const { return run_osmdex(query_args(options)); }

    /// Throws if the query fails.
    std::string answer(const Args& options) const { return run_tool(Args{OSMDEX_BINARY} + query_args(options)); }

    /// In order, like "way/1". All of them, unless the options have a limit.
    Args hits(const Args& options) const {
        const Args all = std::ranges::contains(options, "--limit") ? Args{} : Args{"--limit", "0"};
        return feature_ids(answer(options + all + Args{"--format", "geojson"}));
    }

    Names hit_set(const Args& options) const {
        const Args list = hits(options);
        Names names(list.begin(), list.end());
        EXPECT_EQ(names.size(), list.size()) << "a hit comes twice";
        return names;
    }

    /// From GeoJSON with a feature on each line, without the cost of parsing it.
    static Args feature_ids(const std::string& geojson) {
        constexpr std::string_view lead = R"({"type":"Feature","id":")";
        Args ids;
        for (std::size_t at = 0; (at = geojson.find(lead, at)) != std::string::npos;) {
            at += lead.size();
            ids.push_back(geojson.substr(at, geojson.find('"', at) - at));
        }
        return ids;
    }
};

} // namespace osmdex::test
