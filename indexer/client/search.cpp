#include "indexer/client/search.hpp"

#include "base/context.hpp"
#include "base/log.hpp"
#include "base/stop.hpp"
#include "indexer/client/catalog.hpp"

#include <future>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

namespace osmdex {
namespace {

constexpr auto parts_wanted =
    "_scroll_id,timed_out,_shards,hits.total,hits.hits._index,hits.hits._id,hits.hits._source,aggregations,error";

/// How long the server waits for the next page to be asked for. A reader may be a person with a pager.
constexpr auto scroll_patience = "15m";

/// Frees a scroll, as a server has room for only a few hundred.
struct OpenScroll {
    OpenScroll(Cluster& its_cluster, std::string_view first_id) : cluster(its_cluster), id(first_id) {}
    OpenScroll(const OpenScroll&) = delete;
    OpenScroll& operator=(const OpenScroll&) = delete;

    ~OpenScroll() {
        try {
            cluster.send({.method = "DELETE",
                          .path = "/_search/scroll",
                          .body = Json{{"scroll_id", id}}.dump(),
                          .is_cleanup = true});
        } catch (const std::exception& error) {
            log::debug("the scroll is left to expire: {}", error.what());
        }
    }

    Cluster& cluster;
    std::string id;
};

} // namespace

void require_searched(const Cluster& cluster, const std::string& index, const HttpReply& reply) {
    if (reply.status == 404 && reply.body.contains("index_not_found")) {
        fail("there is no index \"{}\" at {}; check --index, or make it with `osmdex import{}`", index, cluster.name(),
             index.ends_with("-history") ? " --history" : (index.ends_with("-places") ? " --no-places=false" : ""));
    }
    if (!reply.ok()) {
        fail("cannot search {} at {}: {}", index, cluster.name(), reason_of(reply));
    }
}

SearchReply::SearchReply(const Cluster& cluster, const std::string& index, const HttpReply& reply) {
    require_searched(cluster, index, reply);
    m_text.assign(reply.body.c_str(), reply.body.c_str() + reply.body.size() + 1);
    if (m_reply.ParseInsitu<rapidjson::kParseDefaultFlags | rapidjson::kParseIterativeFlag>(m_text.data())
            .HasParseError() ||
        !m_reply.IsObject() || !m_reply.HasMember("_shards") || !m_reply.HasMember("timed_out")) {
        fail<Outage>("the reply from {} is not the answer to a search", cluster.name());
    }
    require_whole_answer(
        {{"timed_out", m_reply["timed_out"].GetBool()}, {"_shards", parse_json(dump(m_reply["_shards"]), index)}},
        index);
}

SearchReply::SearchReply(Cluster& cluster, const std::string& index, const Json& body)
    : SearchReply(cluster, index,
                  cluster.send({"POST", "/" + index + "/_search", {{"filter_path", parts_wanted}}, body.dump()})) {}

std::span<const JsonView> SearchReply::hits() const {
    const JsonView* outer = member_of(m_reply, "hits");
    const JsonView* hits = outer != nullptr ? member_of(*outer, "hits") : nullptr;
    return hits != nullptr ? std::span(hits->Begin(), hits->End()) : std::span<const JsonView>();
}

// This uses a scroll and not a point in time, because Elasticsearch and OpenSearch have different calls for the latter.
void scroll_hits(Cluster& cluster, const std::string& index, Json body,
                 const std::function<bool(const JsonView&)>& visit) {
    body["size"] = hits_per_page;
    body.emplace("sort", Json::array({"_doc"}));
    body.erase("track_total_hits");
    SearchReply page(cluster, index,
                     cluster.send({"POST",
                                   "/" + index + "/_search",
                                   {{"filter_path", parts_wanted}, {"scroll", scroll_patience}},
                                   body.dump()}));
    OpenScroll scroll(cluster, text_of(page.root()["_scroll_id"]));
    std::future<HttpReply> next;
    const auto ask_for_next = [&] {
        next = std::async(
            std::launch::async,
            in_this_context([&cluster, request = Json{{"scroll", scroll_patience}, {"scroll_id", scroll.id}}.dump()] {
                return cluster.send({"POST", "/_search/scroll", {{"filter_path", parts_wanted}}, request});
            }));
    };
    for (uint64_t seen = 0, total = page.total();;) {
        throw_if_stopped();
        seen += page.hits().size();
        // A scroll moves on even if its reply is lost, so only the count can tell that a retry has skipped a page.
        if (seen > total || (seen < total && page.hits().empty())) {
            fail<Outage>("the answer from {} is partial: {} of {} hits arrived; run the query again", index, seen,
                         total);
        }
        if (seen < total && !next.valid()) {
            scroll.id = text_of(page.root()["_scroll_id"]);
            ask_for_next();
        }
        if (!std::ranges::all_of(page.hits(), visit) || seen == total) {
            return;
        }
        // Ask for the following page before parsing this one, so that the server works meanwhile. That needs the
        // scroll's id, so it is done only if the start of the reply shows that the id has not changed.
        const HttpReply reply = next.get();
        if (seen + hits_per_page < total && reply.body.starts_with(R"({"_scroll_id":")" + scroll.id + '"')) {
            ask_for_next();
        }
        page = SearchReply(cluster, index, reply);
    }
}

std::string dump(const JsonView& value) {
    rapidjson::StringBuffer text;
    rapidjson::Writer writer(text);
    value.Accept(writer);
    return {text.GetString(), text.GetSize()};
}

} // namespace osmdex
