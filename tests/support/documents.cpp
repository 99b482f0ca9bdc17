#include "support/documents.hpp"

#include <sstream>

namespace osmdex::test {

Documents parse_bulk(const std::string& ndjson) {
    const auto lines = split(ndjson);
    Documents documents;
    for (std::size_t i = 0; i < lines.size(); i += 2) {
        const Json action = Json::parse(lines[i]).at("index");
        const std::string name = split(action.at("_index"), '-').back() + "/" + action.at("_id").get<std::string>();
        EXPECT_TRUE(documents.emplace(name, Json::parse(lines.at(i + 1))).second) << name << " comes twice";
    }
    return documents;
}

Documents export_file(const std::string& file, const Args& options) {
    return parse_bulk(run_tool(Args{OSMDEX_BINARY, "export", file} + options));
}

Documents export_opl(const std::string& opl, const Args& options) {
    const TempDir dir;
    return export_file(dir.write("input.opl", opl), options);
}

std::ostream& operator<<(std::ostream& stream, const SummaryRow& row) {
    return stream << "read " << row.read << ", indexed " << row.indexed << ", incomplete " << row.incomplete
                  << ", repaired " << row.repaired << ", outlined " << row.outlined << ", left out " << row.left_out;
}

SummaryRow summary_row(const Outcome& outcome, const std::string& type) {
    for (std::string line : split(outcome.err)) {
        std::erase(line, ',');
        std::istringstream cells{line};
        std::string first;
        SummaryRow row;
        cells >> first >> row.read >> row.indexed >> row.incomplete >> row.repaired >> row.outlined >> row.left_out;
        if (cells && first == type) {
            return row;
        }
    }
    throw std::runtime_error{"no summary row for " + type + " in:\n" + outcome.err};
}

std::map<std::string, long> osmium_counts(const std::string& file) {
    const Json counts = Json::parse(run_tool({"osmium", "fileinfo", "-e", "-j", file})).at("data").at("count");
    return {{"node", counts.at("nodes")}, {"way", counts.at("ways")}, {"relation", counts.at("relations")}};
}

} // namespace osmdex::test
