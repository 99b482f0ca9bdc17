#include "support/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace osmdex::test {

std::string cluster_url() {
    return environment_variable("OSMDEX_TEST_URL");
}

Json call_cluster(const std::string& method, const std::string& target, const Json& body) {
    const Reply reply = send_request(cluster_url(), {method, target, body.is_null() ? "" : body.dump()});
    if (reply.status / 100 != 2) {
        throw std::runtime_error{fmt::format("{} {}: {} {}", method, target, reply.status, reply.body)};
    }
    return Json::parse(reply.body);
}

void ServerTest::SetUp() {
    if (cluster_url().empty()) {
        GTEST_SKIP() << "needs a cluster: set OSMDEX_TEST_URL";
    }
    std::random_device random;
    m_name = fmt::format("osmdex-test-{:08x}{:08x}", random(), random());
}

void ServerTest::TearDown() {
    if (!m_name.empty()) {
        // One by one, because Elasticsearch refuses to delete by wildcard.
        for (const auto& index : indices()) {
            call_cluster("DELETE", "/" + index);
        }
    }
}

std::string ServerTest::alias(const std::string& type) const {
    return type.empty() ? m_name : m_name + "-" + type;
}

Args ServerTest::import_args(const std::string& file, const Args& options) const {
    const Args args = Args{"import", file, "--index", m_name} + options;
    return std::ranges::contains(options, "--url") ? args : args + Args{"--url", cluster_url()};
}

Outcome ServerTest::import_file(const std::string& file, const Args& options, const Environment& environment) const {
    return run_osmdex(import_args(file, options), environment);
}

Outcome ServerTest::import_opl(const std::string& opl, const Args& options, const Environment& environment) const {
    return import_file(m_dir.write("input.opl", opl), options, environment);
}

long ServerTest::count(const std::string& type) const {
    return call_cluster("GET", "/" + alias(type) + "/_count").at("count");
}

Documents ServerTest::search(const Json& query) const {
    const Json reply = call_cluster("POST", "/" + m_name + "/_search", {{"query", query}, {"size", 10000}});
    Documents documents;
    for (const Json& hit : reply.at("hits").at("hits")) {
        const std::string type = split(hit.at("_index").get<std::string>().substr(m_name.size()), '-').at(1);
        documents[type + "/" + hit.at("_id").get<std::string>()] = hit.at("_source");
    }
    return documents;
}

ServerTest::Names ServerTest::found(const Json& query) const {
    Names names;
    for (const auto& [name, document] : search(query)) {
        names.insert(name);
    }
    return names;
}

ServerTest::Names ServerTest::indices() const {
    Names names;
    for (const Json& row :
         call_cluster("GET", "/_cat/indices/" + m_name + "*?format=json&h=index&expand_wildcards=all")) {
        names.insert(row.at("index").get<std::string>());
    }
    return names;
}

Json term_query(const std::string& field, const std::string& value) {
    return {{"term", {{field, value}}}};
}

Json match_query(const std::string& field, const std::string& text) {
    return {{"match", {{field, text}}}};
}

Json shape_at(double lon, double lat) {
    return {{"geo_shape", {{"shape", {{"shape", {{"type", "point"}, {"coordinates", {lon, lat}}}}}}}}};
}

} // namespace osmdex::test
