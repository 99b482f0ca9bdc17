#include "support/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

namespace osmdex::test {
namespace {

// Documents stay text, and are parsed only where they differ: an unoptimised parser takes minutes on a country.
using DocumentTexts = std::unordered_map<std::string, std::string>;

std::string string_member(std::string_view json, const std::string& name) {
    const std::size_t start = json.find('"' + name + "\":\"") + name.size() + 4;
    return std::string{json.substr(start, json.find('"', start) - start)};
}

DocumentTexts exported_texts(const std::string& file, const Args& options) {
    const auto lines = split(run_tool(Args{OSMDEX_BINARY, "export", file} + options));
    DocumentTexts texts;
    for (std::size_t i = 0; i < lines.size(); i += 2) {
        const std::string index = string_member(lines[i], "_index");
        texts[index.substr(index.rfind('-') + 1) + "/" + string_member(lines[i], "_id")] = lines.at(i + 1);
    }
    return texts;
}

/// The server returns each source byte for byte as it was sent.
void scroll_texts(const std::string& alias, const std::string& type, DocumentTexts& texts) {
    constexpr std::string_view hit_start = R"({"_index":")";
    constexpr std::string_view source_start = R"("_source":)";
    Request request{"POST", "/" + alias + "/_search?scroll=1m", R"({"size":10000,"sort":"_doc"})"};
    while (true) {
        const Reply reply = send_request(cluster_url(), request);
        if (reply.status != 200) {
            throw std::runtime_error{"cannot scroll: " + reply.body};
        }
        const std::string_view page = reply.body;
        const std::string scroll = string_member(page, "_scroll_id");
        std::size_t start = page.find(hit_start);
        if (start == std::string::npos) {
            call_cluster("DELETE", "/_search/scroll/" + scroll);
            return;
        }
        while (start != std::string::npos) {
            const std::size_t next = page.find(hit_start, start + 1);
            const auto hit = page.substr(start, next - start);
            const std::size_t source = hit.find(source_start) + source_start.size();
            texts[type + "/" + string_member(hit, "_id")] = hit.substr(source, hit.rfind(R"(,"sort":[)") - source);
            start = next;
        }
        request = {"POST", "/_search/scroll", Json{{"scroll", "1m"}, {"scroll_id", scroll}}.dump()};
    }
}

Json with_tags_pooled(const std::string& text) {
    Json document = Json::parse(text);
    auto pool = document.value("otherTags", std::set<std::string>{});
    for (const auto& [key, value] : document.at("tags").items()) {
        pool.insert(key + "=" + value.get<std::string>());
    }
    document["tags"] = pool;
    document.erase("otherTags");
    document.erase("names"); // It repeats the names whose keys have no field.
    return document;
}

} // namespace

void StoreFixture::make_store(const std::string& file, const Args& options) const {
    run_tool(Args{OSMDEX_BINARY, "import", file, "--store", store(), "--no-index"} + options);
}

Args StoreFixture::update_args(const Args& options) const {
    const Args args = Args{"update", "--store", store()} + options;
    return std::ranges::contains(options, "--source") ? args : args + Args{"--source", m_feed.url()};
}

Process StoreFixture::follow(const Args& options) const {
    return Process{Args{OSMDEX_BINARY} + update_args(Args{"--follow", "--interval", "1s"} + options)};
}

Json StoreFixture::status() const {
    const Outcome outcome = run_osmdex({"status", "--store", store(), "--json"});
    if (outcome.out.empty()) {
        throw std::runtime_error{"status failed: " + outcome.err};
    }
    return Json::parse(outcome.out);
}

void StoreServerTest::start_from(const std::string& opl, const Args& options) {
    run_tool(Args{OSMDEX_BINARY} + import_args(feed().extract(opl), Args{"--store", store()} + options));
}

bool StoreServerTest::reaches(int sequence) const {
    return eventually([&] {
        const Json now = status();
        return now.at("sequence") == sequence && now.at("cursors").at("index").at("behind") == 0;
    });
}

testing::AssertionResult StoreServerTest::index_equals_file(const std::string& file, const Args& options) const {
    refresh();
    DocumentTexts actual;
    for (const std::string type : {"node", "way", "relation"}) {
        scroll_texts(alias(type), type, actual);
    }
    Args faults;
    for (const auto& [name, expected] : exported_texts(file, options)) {
        const auto held = actual.extract(name);
        if (!held) {
            faults.push_back(name + " is missing");
        } else if (held.mapped() != expected && with_tags_pooled(held.mapped()) != with_tags_pooled(expected)) {
            faults.push_back(fmt::format("{} is\n  {:.600}\nand should be\n  {:.600}", name, held.mapped(), expected));
        }
    }
    for (const auto& [name, text] : actual) {
        faults.push_back(name + " should not be there");
    }
    if (faults.empty()) {
        return testing::AssertionSuccess();
    }
    const std::size_t total = faults.size();
    faults.resize(std::min<std::size_t>(total, 5));
    return testing::AssertionFailure() << fmt::format("{} documents differ:\n{}", total, fmt::join(faults, "\n"));
}

testing::AssertionResult StoreServerTest::index_equals(const std::string& opl, const Args& options) const {
    return index_equals_file(dir().write("expected.opl", opl), options);
}

} // namespace osmdex::test
