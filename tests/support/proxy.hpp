#pragma once

#include "support/cluster.hpp"

#include <atomic>
#include <optional>

namespace osmdex::test {

/// Passes a request on to the real cluster.
Reply pass_on(const Request& request);

bool is_bulk(const Request& request);

/// The error that a server sends for a whole request, or for one item of a bulk.
Reply error_reply(int status, const std::string& reason = "injected fault");

struct BulkItem {
    std::string id;
    Json document; ///< Null for a delete.
    std::string action;
    std::string index;
    std::string lines; ///< As they were sent.
};

std::vector<BulkItem> bulk_items(const Request& request);

/// Answers the items for which `fault` has a reply, and lets the real cluster take the others.
Reply fail_items(const Request& request, const std::function<std::optional<Reply>(const BulkItem&)>& fault);

/// Stands before the real cluster, and hands bulk requests to a script.
class BulkProxy : public MockServer {
public:
    explicit BulkProxy(const Handler& script = pass_on);

    std::vector<Request> bulks() const;
};

/// Holds every bulk request until it is opened, which keeps a load running for as long as needed.
class GatedProxy {
public:
    GatedProxy();
    ~GatedProxy() { open(); }
    GatedProxy(const GatedProxy&) = delete;
    GatedProxy& operator=(const GatedProxy&) = delete;

    const std::string& url() const { return m_proxy.url(); }
    bool wait_for_bulks(std::size_t number = 1) const;
    void open();

private:
    std::atomic<bool> m_open = false;
    BulkProxy m_proxy;
};

} // namespace osmdex::test
