#include "fixture.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <poll.h>

#include <random>

namespace osmdex::test {
namespace {

Args with_metadata_source(const Args& options) {
    return std::ranges::contains(options, "--osm-api") ? options : options + Args{"--osm-api", "none"};
}

} // namespace

Process start_script(const std::string& name, const Args& args) {
    return Process{Args{"node", "--max-semi-space-size=64", OSMDEX_SOURCE_DIR "/tests/changesets/" + name} + args,
                   {{"NODE_PATH", environment_variable("OSMDEX_TEST_NODE_PATH")}}};
}

testing::AssertionResult same_files(const std::string& actual, const std::string& expected) {
    const Outcome outcome = Process{{"diff", "--recursive", "--brief", actual, expected}}.wait();
    return testing::AssertionResult{outcome.status == 0 && !std::filesystem::is_empty(expected)}
           << outcome.out.substr(0, 1000) << outcome.err;
}

Args outline_of(const Json& changeset) {
    Args lines;
    for (const Json& element : changeset.at("elements")) {
        lines.push_back(fmt::format("{} {}/{} {}v{}",
                                    element.value("indirect", "") == "true" ? "indirect" : element.value("action", ""),
                                    element.value("type", ""), element.value("id", ""),
                                    element.contains("old") ? "v" + element["old"].value("version", "") + ">" : "",
                                    element.value("version", "")));
    }
    return lines;
}

void ChangesetTest::SetUp() {
    make_store(feed().extract("n1 v1 c1 x1 y1\nn2 v1 c1 x2 y1\nn3 v1 c1 x1 y2\nn4 v1 c1 x2 y2\n"
                              "w1 v1 c1 Thighway=path,surface=dirt Nn1,n2\nw2 v1 c1 Nn3,n4\n"
                              "r1 v1 c1 Troute=foot Mw1@\n"));
}

void ChangesetTest::add_diff(const std::string& opl) {
    std::string signed_opl;
    for (const std::string& line : split(opl)) {
        signed_opl += line + " i7 uann\n";
    }
    feed().publish(signed_opl);
}

Outcome ChangesetTest::publish(const Args& options) const {
    return update(Args{"--changesets", out()} + with_metadata_source(options));
}

Outcome ChangesetTest::changeset(const Args& options, const Environment& environment) const {
    return run_osmdex(Args{"changeset", "--store", store()} + with_metadata_source(options), environment);
}

MockOsmApi::MockOsmApi() : m_server{std::make_unique<httplib::Server>()} {
    m_server->Get("/api/0.6/changesets", [this](const httplib::Request& request, httplib::Response& response) {
        const std::lock_guard lock{m_mutex};
        m_calls.push_back({"GET", request.get_param_value("changesets"), request.get_header_value("User-Agent")});
        if (!m_refusals.empty()) {
            response.status = m_refusals.front().first;
            if (!m_refusals.front().second.empty()) {
                response.set_header("Retry-After", m_refusals.front().second);
            }
            m_refusals.pop_front();
            return;
        }
        Args ids = split(m_calls.back().target, ',');
        ids.resize(std::min<std::size_t>(ids.size(), 100));
        std::string elements;
        for (const std::string& id : ids) {
            elements.insert(0, m_elements[id]);
        }
        response.set_content("<osm version=\"0.6\">" + elements + "</osm>", "application/xml");
    });
    m_server->set_socket_options([](socket_t) {}).set_tcp_nodelay(true);
    m_url = "http://127.0.0.1:" + std::to_string(m_server->bind_to_any_port("127.0.0.1"));
    m_thread = std::thread{[this] { m_server->listen_after_bind(); }};
    EXPECT_TRUE(eventually([this] { return m_server->is_running(); }));
}

MockOsmApi::~MockOsmApi() {
    m_server->stop();
    m_thread.join();
}

void MockOsmApi::set_xml(int id, const std::string& element) {
    const std::lock_guard lock{m_mutex};
    m_elements[std::to_string(id)] = element;
}

void MockOsmApi::set_open(int id) {
    set_xml(id, fmt::format(R"(<changeset id="{}" created_at="{}" open="true"/>)", id, day(0.5)));
}

void MockOsmApi::set_closed(int id, int changes) {
    set_xml(id, fmt::format(R"(<changeset id="{}" created_at="{}" closed_at="{}" open="false" changes_count="{}"/>)",
                            id, day(0.5), day(1.5), changes));
}

void MockOsmApi::refuse_next(int status, const std::string& retry_after) {
    const std::lock_guard lock{m_mutex};
    m_refusals.emplace_back(status, retry_after);
}

std::vector<Request> MockOsmApi::calls() const {
    const std::lock_guard lock{m_mutex};
    return m_calls;
}

MockOsmcha::MockOsmcha()
    : m_server{[this](const Request& request) -> Reply {
          const std::string id = split(request.target, '/').at(4);
          EXPECT_EQ(request.method + " " + request.target, "POST /api/v1/changesets/" + id + "/tag-changes/");
          EXPECT_EQ(request.header("content-type"), "application/json");
          const int status = request.header("authorization") == "Token staff" ? m_status.load() : 401;
          if (status == 200) {
              const std::lock_guard lock{m_mutex};
              m_stored[id] = Json::parse(request.body);
          }
          return {status, R"({"detail":"mock"})"};
      }} {}

Json MockOsmcha::stored() const {
    const std::lock_guard lock{m_mutex};
    return m_stored;
}

Relay::Relay(const std::string& server_url) : m_listener{socket(AF_INET, SOCK_STREAM, 0)} {
    const Args parts = split(server_url, ':');
    m_host = parts.at(1).substr(2);
    m_port = parts.at(2);
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(m_listener, generic, size) != 0 || listen(m_listener, 64) != 0 ||
        getsockname(m_listener, generic, &size) != 0) {
        throw std::runtime_error{"cannot listen on loopback"};
    }
    m_url = fmt::format("{}://127.0.0.1:{}", parts[0], ntohs(address.sin_port));
    m_thread = std::thread{[this] {
        std::vector<std::jthread> connections;
        for (int client = 0; (client = accept(m_listener, nullptr, nullptr)) >= 0;) {
            connections.emplace_back([this, client] { carry(client); });
        }
    }};
}

Relay::~Relay() {
    shutdown(m_listener, SHUT_RDWR);
    m_thread.join();
    close(m_listener);
}

void Relay::carry(int client) {
    const int server = socket(AF_INET, SOCK_STREAM, 0);
    addrinfo wanted{};
    wanted.ai_family = AF_INET;
    addrinfo* found = nullptr;
    bool open = getaddrinfo(m_host.c_str(), m_port.c_str(), &wanted, &found) == 0 &&
                connect(server, found->ai_addr, found->ai_addrlen) == 0;
    freeaddrinfo(found);
    std::array<pollfd, 2> ends{{{client, POLLIN, 0}, {server, POLLIN, 0}}};
    for (const int on = 1; const pollfd& end : ends) {
        setsockopt(end.fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
    }
    for (std::string buffer(1U << 16U, '\0'); open && poll(ends.data(), ends.size(), -1) > 0;) {
        const std::size_t from = ends[0].revents != 0 ? 0 : 1;
        const ssize_t size = read(ends[from].fd, buffer.data(), buffer.size());
        const bool cut = size > 0 && (m_allowance -= size) < 0;
        m_drops += cut ? 1 : 0;
        open = size > 0 && !cut && send(ends[1 - from].fd, buffer.data(), size, MSG_NOSIGNAL) == size;
    }
    close(client);
    close(server);
}

TestBucket::TestBucket() : m_name{fmt::format("osmdex-test-{:08x}", std::random_device{}())} {
    signed_curl({"--request", "PUT", url("")});
}

TestBucket::~TestBucket() {
    EXPECT_NO_THROW(signed_curl({"--request", "DELETE", "--header", "x-minio-force-delete: true", url("")}));
}

Environment TestBucket::settings(const std::string& url) {
    return {{"AWS_ENDPOINT_URL", url},
            {"AWS_ACCESS_KEY_ID", "minioadmin"},
            {"AWS_SECRET_ACCESS_KEY", "minioadmin"},
            {"AWS_CONFIG_FILE", "/dev/null"},
            {"AWS_SHARED_CREDENTIALS_FILE", "/dev/null"}};
}

std::string TestBucket::signed_curl(const Args& args, const std::string& service) {
    const Args payload = service == "s3" ? Args{"--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"} : Args{};
    return run_tool(Args{"curl", "--silent", "--show-error", "--fail", "--fail-early", "--user",
                         "minioadmin:minioadmin", "--aws-sigv4", "aws:amz:us-east-1:" + service} +
                    payload + args);
}

testing::AssertionResult TestBucket::mirrors(const std::string& folder, const std::string& prefix) const {
    const TempDir copy;
    Args download{"--compressed", "--remote-name-all", "--output-dir", copy.path()};
    // A listing ends after 1,000 keys, and the comparison would then fail.
    for (const std::string& piece : split(signed_curl({url("")}), '<')) {
        if (piece.starts_with("Key>" + prefix)) {
            download.push_back(url(piece.substr(4)));
        }
    }
    signed_curl(download);
    return same_files(copy.path(), folder);
}

} // namespace osmdex::test
