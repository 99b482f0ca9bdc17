#pragma once

#include "support/process.hpp"

#include <nlohmann/json.hpp>

#include <map>
#include <string>

namespace osmdex::test {

using Json = nlohmann::json;

/// Keyed like "way/1".
using Documents = std::map<std::string, Json>;

/// Reads what `osmdex export` writes by default.
Documents parse_bulk(const std::string& ndjson);

/// These throw if the export fails.
Documents export_file(const std::string& file, const Args& options = {});
Documents export_opl(const std::string& opl, const Args& options = {});

struct SummaryRow {
    long read = 0;
    long indexed = 0;
    long incomplete = 0;
    long repaired = 0;
    long outlined = 0;
    long left_out = 0;

    bool operator==(const SummaryRow&) const = default;
};

std::ostream& operator<<(std::ostream& stream, const SummaryRow& row);

/// A type's row of the closing summary; throws if there is none.
SummaryRow summary_row(const Outcome& outcome, const std::string& type);

/// How many objects of each type osmium counts in a file.
std::map<std::string, long> osmium_counts(const std::string& file);

} // namespace osmdex::test
