#pragma once

#include "support/store.hpp"

#include <deque>

namespace osmdex::test {

/// Starts one of this folder's scripts, with the npm clients on its path.
Process start_script(const std::string& name, const Args& args);

/// Whether two folders hold the same files, byte for byte, and there are some.
testing::AssertionResult same_files(const std::string& actual, const std::string& expected);

/// One line for each element, such as "modify way/1 v1>v2", "create node/2 v1" or "indirect way/3 v1>v1".
Args outline_of(const Json& changeset);

/// Begins with n1 to n4, w1 over n1 and n2, w2 over n3 and n4, and r1, which holds w1.
class ChangesetTest : public StoreTest {
protected:
    void SetUp() override;

    std::string out() const { return m_scratch.path("out"); }
    const TempDir& scratch() const { return m_scratch; }

    /// Adds a diff to the feed. All its edits are by the user "ann".
    void add_diff(const std::string& opl);

    /// Both take metadata from nowhere unless the options name a source, and `publish` writes to `out()`.
    Outcome publish(const Args& options = {}) const;
    Outcome changeset(const Args& options, const Environment& environment = {}) const;

    Json written(int id) const { return Json::parse(read_file(out() + "/" + std::to_string(id) + ".json")); }
    Args outline(int id) const { return outline_of(written(id)); }

private:
    TempDir m_scratch;
};

/// The OSM API's query for changesets by id, on loopback.
class MockOsmApi {
public:
    MockOsmApi();
    ~MockOsmApi();
    MockOsmApi(const MockOsmApi&) = delete;
    MockOsmApi& operator=(const MockOsmApi&) = delete;

    Args options() const { return {"--osm-api", m_url}; }

    void set_xml(int id, const std::string& element);
    void set_open(int id);
    void set_closed(int id, int changes);

    /// Answers one more call with this status, and with a Retry-After unless that is empty.
    void refuse_next(int status, const std::string& retry_after = "");

    /// The ids and the User-Agent of each call, as `target` and `body`.
    std::vector<Request> calls() const;

private:
    std::unique_ptr<httplib::Server> m_server;
    std::string m_url;
    mutable std::mutex m_mutex;
    std::map<std::string, std::string> m_elements;
    std::deque<std::pair<int, std::string>> m_refusals;
    std::vector<Request> m_calls;
    std::thread m_thread;
};

/// OSMCha's endpoint for tag changes, on loopback.
class MockOsmcha {
public:
    MockOsmcha();

    std::string url() const { return m_server.url() + "/api/v1"; }
    Args options() const { return {"--osmcha", url(), "--osmcha-token-file", m_dir.write("token", "staff\n")}; }
    void answer_with(int status) { m_status = status; }
    std::size_t posts() const { return m_server.requests().size(); }

    /// The last summary that it took for each changeset.
    Json stored() const;

private:
    TempDir m_dir;
    std::atomic<int> m_status = 200;
    mutable std::mutex m_mutex;
    Json m_stored = Json::object();
    MockServer m_server;
};

/// Carries TCP from a free loopback port to a real server, so that one test can cut the line.
class Relay {
public:
    explicit Relay(const std::string& server_url);
    ~Relay();
    Relay(const Relay&) = delete;
    Relay& operator=(const Relay&) = delete;

    const std::string& url() const { return m_url; }

    /// Drops every connection, old or new, once this many more bytes have passed.
    void cut_after(long bytes) { m_allowance = bytes; }
    void mend() { cut_after(std::numeric_limits<long>::max()); }
    int drops() const { return m_drops; }

private:
    void carry(int client);

    std::string m_host;
    std::string m_port;
    std::string m_url;
    int m_listener;
    std::atomic<long> m_allowance = std::numeric_limits<long>::max();
    std::atomic<int> m_drops = 0;
    std::thread m_thread;
};

/// A bucket of its own on the server at OSMDEX_TEST_S3_URL, read through curl and removed afterwards.
class TestBucket {
public:
    TestBucket();
    ~TestBucket();
    TestBucket(const TestBucket&) = delete;
    TestBucket& operator=(const TestBucket&) = delete;

    static std::string endpoint() { return environment_variable("OSMDEX_TEST_S3_URL"); }
    static Environment settings(const std::string& url = endpoint());

    /// Runs curl as the server's owner; throws unless the answer is 2xx.
    static std::string signed_curl(const Args& args, const std::string& service = "s3");

    const std::string& name() const { return m_name; }
    std::string location() const { return "s3://" + m_name; }
    std::string url(const std::string& key) const { return endpoint() + "/" + m_name + "/" + key; }

    /// Whether it holds the files of a folder under the prefix, once unpacked, and no others there.
    testing::AssertionResult mirrors(const std::string& folder, const std::string& prefix = "") const;

private:
    std::string m_name;
};

} // namespace osmdex::test

// A macro, because skipping has to return from the test itself.
#define SKIP_WITHOUT_SETTING(name)                                                                                     \
    if (::osmdex::test::environment_variable(name).empty())                                                            \
    GTEST_SKIP() << "set " name ", or run scripts/test"
