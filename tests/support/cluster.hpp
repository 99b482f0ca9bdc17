#pragma once

#include "support/documents.hpp"
#include "support/http.hpp"
#include "support/process.hpp"

#include <set>
#include <string>

namespace osmdex::test {

/// OSMDEX_TEST_URL.
std::string cluster_url();

/// Calls the real cluster; throws unless it answers 2xx.
Json call_cluster(const std::string& method, const std::string& target, const Json& body = nullptr);

/// Gives a test an index name of its own, and deletes every index that begins with it afterwards.
/// Name derived suites "...Server...", which is how CTest labels them.
class ServerTest : public testing::Test {
protected:
    using Names = std::set<std::string>;

    void SetUp() override;
    void TearDown() override;

    const TempDir& dir() const { return m_dir; }

    /// The value for --index, or with a type the alias of that type.
    std::string alias(const std::string& type = "") const;

    /// Arguments that import the file under this test's name. The URL is the real cluster's unless
    /// the options have one.
    Args import_args(const std::string& file, const Args& options = {}) const;
    Outcome import_file(const std::string& file, const Args& options = {}, const Environment& environment = {}) const;
    Outcome import_opl(const std::string& opl, const Args& options = {}, const Environment& environment = {}) const;

    // None of these refreshes: a finished import has to be visible by itself.
    long count(const std::string& type = "") const;
    Documents search(const Json& query = {{"match_all", Json::object()}}) const;
    Names found(const Json& query) const;

    /// The concrete indices that begin with this test's name.
    Names indices() const;

private:
    TempDir m_dir;
    std::string m_name;
};

Json term_query(const std::string& field, const std::string& value);
Json match_query(const std::string& field, const std::string& text);
Json shape_at(double lon, double lat);

} // namespace osmdex::test
