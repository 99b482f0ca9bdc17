#include "indexer/loading/bulk_loader.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "indexer/client/search.hpp"
#include "net/backoff.hpp"

namespace osmdex {
namespace {

constexpr size_t smallest_request = 16384;

/// The size of the first action: its line and, but for a deletion, its document's.
size_t first_action_size(std::string_view actions) {
    const size_t line_end = actions.find('\n') + 1;
    return actions.starts_with(R"({"delete")") ? line_end : actions.find('\n', line_end) + 1;
}

std::vector<std::string_view> actions_in(std::string_view body) {
    std::vector<std::string_view> actions;
    while (!body.empty()) {
        body.remove_prefix(actions.emplace_back(body.substr(0, first_action_size(body))).size());
    }
    return actions;
}

struct ItemResult {
    int status = 0;
    std::string reason;     ///< empty for a success
    std::string index = {}; ///< where a deletion went
};

/// One result for each item; nothing if the reply is not a bulk reply.
std::vector<ItemResult> item_results(std::string& reply) {
    rapidjson::Document document;
    document.ParseInsitu<rapidjson::kParseIterativeFlag>(reply.data());
    if (!document.IsObject() || !document.HasMember("items") || !document["items"].IsArray()) {
        return {};
    }
    std::vector<ItemResult> results;
    for (const auto& wrapper : document["items"].GetArray()) {
        const auto* item = wrapper.IsObject() && wrapper.MemberCount() == 1 ? &wrapper.MemberBegin()->value : nullptr;
        if (item == nullptr || !item->IsObject() || !item->HasMember("status") || !(*item)["status"].IsInt()) {
            return {};
        }
        ItemResult& result = results.emplace_back(ItemResult{(*item)["status"].GetInt(), {}});
        if (const JsonView* index = member_of(*item, "_index")) {
            result.index = text_of(*index);
        }
        if (item->HasMember("error")) {
            result.reason = reason_in(parse_json(dump((*item)["error"]), "a bulk reply"));
        } else if (result.status / 100 != 2 && result.status != 404) { // deleting what is absent is no error
            result.reason = fmt::format("status {}", result.status);
        }
    }
    return results;
}

} // namespace

/// Sees one request through to the end, however often it must be cut down or sent again.
class BulkLoader::Delivery {
public:
    Delivery(BulkLoader& loader, std::string target)
        : m_loader(loader), m_target(std::move(target)), m_backoff(loader.m_cluster.options().retry_for) {}

    void deliver(std::string body) {
        constexpr int refusals_before_split = 3;
        for (int refusals = 0; !body.empty() && !m_loader.m_requests.closing();) {
            const auto actions = actions_in(body);
            Attempt attempt = send(body, actions);
            if (attempt.status == 413 && actions.size() == 1) {
                return reject(actions[0], fmt::format("at {} it is larger than the server takes in one request ({})",
                                                      format_size(body.size()), attempt.reason));
            }
            if (attempt.unfinished.size() < body.size()) {
                m_backoff = Backoff(m_loader.m_cluster.options().retry_for);
                refusals = 0;
            }
            if (attempt.status != 413 && !attempt.reason.empty()) {
                wait_or_give_up(attempt);
            }
            refusals += attempt.status == 429 ? 1 : 0;
            body = std::move(attempt.unfinished);
            if ((attempt.status == 413 || refusals >= refusals_before_split) && first_action_size(body) < body.size()) {
                m_loader.shrink_requests(attempt.status == 413 ? body.size() / 2 : SIZE_MAX);
                return deliver_halves(body);
            }
        }
    }

private:
    struct Attempt {
        std::string unfinished;
        int status = 0; ///< of the request, or of its first item that is worth another try
        std::string reason;
        Duration retry_after{};
    };

    Attempt send(const std::string& body, const std::vector<std::string_view>& actions) {
        // The alias requirement keeps a deleted index from coming back with guessed mappings.
        HttpReply reply = m_loader.m_cluster.send_once(
            {.method = "POST",
             .path = m_target.empty() ? "/_bulk" : "/" + m_target + "/_bulk",
             .query = {{"filter_path", "errors,items.*.error,items.*.status,items.delete._index"},
                       {"require_alias", "true"}},
             .body = body,
             .is_bulk = true});
        if (!reply.ok()) {
            if (!reply.transient() && reply.status != 413) {
                fail("{} refused a bulk request: {}", m_loader.m_cluster.name(), reason_of(reply));
            }
            return {body, reply.status, reason_of(reply), reply.retry_after()};
        }
        const auto results = item_results(reply.body);
        if (results.size() != actions.size()) {
            return {body, 0, "the reply does not answer each document", {}};
        }
        Attempt attempt;
        for (size_t i = 0; i < results.size(); ++i) {
            settle(actions[i], results[i], attempt);
        }
        return attempt;
    }

    void settle(std::string_view action, const ItemResult& result, Attempt& attempt) {
        // The alias requirement does not hold for deletions: for one with a version, the server makes a missing index.
        if (!result.index.empty() && result.reason.empty() && result.index == rejection(action, "").index) {
            fail("the alias {} is gone, so a deletion did not reach the index", result.index);
        }
        if (result.reason.empty() || result.status == 409) { // 409: the index already holds something newer
            return;
        }
        if (result.status == 429 || result.status >= 500) {
            attempt.unfinished += action;
            if (attempt.reason.empty()) {
                attempt.status = result.status;
                attempt.reason = result.reason;
            }
        } else if (result.status != 400 || result.reason.starts_with("index_closed")) {
            fail("{} refuses writes, as for {}: {}", m_loader.m_cluster.name(), describe(action), result.reason);
        } else if (!retry_mended(action, result.reason, attempt.unfinished)) {
            reject(action, result.reason);
        }
    }

    bool retry_mended(std::string_view action, const std::string& reason, std::string& unfinished) {
        const std::string_view line = action.substr(0, action.find('\n') + 1);
        const bool blames_shape = reason.contains("[shape]") && line.size() < action.size();
        if (!blames_shape || !m_loader.m_listener.mend) {
            return false;
        }
        const std::scoped_lock lock(m_loader.m_mutex);
        Rejection refusal = rejection(action, reason);
        refusal.earlier_refusals = m_refused_shapes[std::string(line)]++;
        const std::string document = m_loader.m_listener.mend(refusal);
        if (!document.empty()) {
            unfinished.append(line).append(document).append("\n");
        }
        return !document.empty();
    }

    void wait_or_give_up(const Attempt& attempt) {
        if (!m_backoff.wait(attempt.retry_after)) {
            fail<Outage>("gave up on {} and {} more documents after trying {} for {}: {}", describe(attempt.unfinished),
                         actions_in(attempt.unfinished).size() - 1, m_loader.m_cluster.name(),
                         format_duration(m_loader.m_cluster.options().retry_for), attempt.reason);
        }
        constexpr int failures_worth_a_warning = 5;
        log::write(m_backoff.failures() == failures_worth_a_warning ? log::Level::warning : log::Level::debug,
                   fmt::format("retrying a bulk request: {}", attempt.reason));
    }

    void deliver_halves(const std::string& body) {
        const auto actions = actions_in(body);
        const auto middle = static_cast<size_t>(actions[actions.size() / 2].data() - body.data());
        deliver(body.substr(0, middle));
        deliver(body.substr(middle));
    }

    Rejection rejection(std::string_view action, const std::string& reason) const {
        const Json details = Json::parse(action.substr(0, action.find('\n'))).front();
        return {details.value("_index", m_target), details.at("_id"), reason};
    }

    std::string describe(std::string_view action) const {
        const Rejection named = rejection(action, "");
        return fmt::format("document {} of {}", named.id, named.index);
    }

    void reject(std::string_view action, const std::string& reason) {
        const std::scoped_lock lock(m_loader.m_mutex);
        m_loader.m_listener.rejected(rejection(action, reason));
    }

    BulkLoader& m_loader;
    std::string m_target;
    Backoff m_backoff;
    std::map<std::string, int> m_refused_shapes; ///< how often, by the line of the action
};

BulkLoader::BulkLoader(Cluster& cluster, const BulkOptions& options, Listener listener)
    : m_cluster(cluster), m_options(options), m_listener(std::move(listener)), m_request_bytes(options.request_bytes),
      m_requests(options.connections) {}

void BulkLoader::add(const std::string& target, std::string_view actions) {
    if (target != m_filling.target) {
        enqueue();
        m_filling.target = target;
    }
    for (const std::string_view action : actions_in(actions)) {
        if (m_filling.body.size() + action.size() > m_request_bytes) {
            enqueue();
        }
        m_filling.body += action;
    }
}

void BulkLoader::shrink_requests(size_t for_good_to) {
    const std::scoped_lock lock(m_mutex);
    m_options.request_bytes = std::min(m_options.request_bytes, std::max(for_good_to, smallest_request));
    m_request_bytes = std::min(m_options.request_bytes, std::max(m_request_bytes / 2, smallest_request));
}

void BulkLoader::enqueue() {
    if (m_filling.body.empty()) {
        return;
    }
    const uint64_t start = std::exchange(m_queued_bytes, m_queued_bytes + m_filling.body.size());
    {
        const std::scoped_lock lock(m_mutex);
        m_unsettled.insert(start);
    }
    m_requests.submit([this, start, request = m_filling]() mutable {
        Delivery(*this, request.target).deliver(std::move(request.body));
        const std::scoped_lock lock(m_mutex);
        m_request_bytes = std::min(m_options.request_bytes, m_request_bytes + m_request_bytes / 8);
        if (!m_requests.closing()) { // else the delivery may have given up
            m_unsettled.erase(start);
        }
    });
    m_filling.body.clear();
}

uint64_t BulkLoader::settled_bytes() {
    const std::scoped_lock lock(m_mutex);
    return m_unsettled.empty() ? m_queued_bytes : *m_unsettled.begin();
}

void BulkLoader::flush() {
    enqueue();
    m_requests.flush();
}

} // namespace osmdex
