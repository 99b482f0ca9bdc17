#include "support/proxy.hpp"

#include <algorithm>

namespace osmdex::test {

Reply pass_on(const Request& request) {
    return send_request(cluster_url(), request);
}

bool is_bulk(const Request& request) {
    return request.target.contains("/_bulk");
}

Reply error_reply(int status, const std::string& reason) {
    const Json cause = {{"type", "illegal_argument_exception"}, {"reason", reason}};
    const Json error = {{"type", status == 400 ? "mapper_parsing_exception" : "rejected_execution_exception"},
                        {"reason", "failed"},
                        {"caused_by", cause}};
    return {status, Json{{"status", status}, {"error", error}}.dump()};
}

std::vector<BulkItem> bulk_items(const Request& request) {
    const auto lines = split(request.body);
    std::vector<BulkItem> items;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const Json head = Json::parse(lines[i]);
        const std::string action = head.contains("delete") ? "delete" : "index";
        BulkItem item{head.at(action).at("_id"), nullptr, action, head.at(action).value("_index", ""), lines[i] + '\n'};
        if (action == "index") {
            item.document = Json::parse(lines.at(++i));
            item.lines += lines[i] + '\n';
        }
        items.push_back(std::move(item));
    }
    return items;
}

Reply fail_items(const Request& request, const std::function<std::optional<Reply>(const BulkItem&)>& fault) {
    const auto items = bulk_items(request);
    Request rest = request;
    rest.body.clear();
    Json results(items.size(), nullptr);
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (const auto reply = fault(items[i])) {
            results[i][items[i].action] = Json::parse(reply->body);
            results[i][items[i].action]["status"] = reply->status;
        } else {
            rest.body += items[i].lines;
        }
    }
    const Json real = rest.body.empty() ? Json{} : Json::parse(pass_on(rest).body).at("items");
    std::size_t next = 0;
    bool errors = false;
    for (Json& result : results) {
        if (result.is_null()) {
            result = real.at(next++);
        }
        errors = errors || result.front().contains("error");
    }
    return {200, Json{{"errors", errors}, {"items", results}}.dump()};
}

BulkProxy::BulkProxy(const Handler& script)
    : MockServer{[script](const Request& request) { return is_bulk(request) ? script(request) : pass_on(request); }} {}

std::vector<Request> BulkProxy::bulks() const {
    auto all = requests();
    std::erase_if(all, std::not_fn(is_bulk));
    return all;
}

GatedProxy::GatedProxy()
    : m_proxy{[this](const Request& request) {
          m_open.wait(false);
          return pass_on(request);
      }} {}

bool GatedProxy::wait_for_bulks(std::size_t number) const {
    return eventually([&] { return m_proxy.bulks().size() >= number; });
}

void GatedProxy::open() {
    m_open = true;
    m_open.notify_all();
}

} // namespace osmdex::test
