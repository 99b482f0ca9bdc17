#include "support/opl.hpp"
#include "support/proxy.hpp"
#include "support/raw_server.hpp"
#include "support/sigv4.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace osmdex::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// nginx before the real cluster, with a self-signed certificate and the login loader:open-sesame.
class TlsFront {
public:
    explicit TlsFront(const std::string& certified_name = "IP:127.0.0.1") {
        run_tool({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                  "-days", "2", "-subj", "/CN=osmdex test", "-addext", "subjectAltName=" + certified_name, "-keyout",
                  m_dir.path("key.pem"), "-out", certificate()});
        m_dir.write("users", "loader:{PLAIN}open-sesame\n");
        const auto config = m_dir.write("nginx.conf", fmt::format(R"(
            daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                access_log off; client_body_temp_path body; proxy_temp_path proxy;
                fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
                server {{
                    listen 127.0.0.1:{} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
                    auth_basic cluster; auth_basic_user_file users;
                    location / {{ proxy_pass {}; }}
                }}
            }})",
                                                                  m_port, cluster_url()));
        // Debian leaves /usr/sbin out of an ordinary user's PATH.
        const char* nginx = std::filesystem::exists("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";
        m_nginx.emplace(Args{nginx, "-p", m_dir.path(), "-c", config, "-e", "stderr"});
        // It writes this file once it listens.
        if (!eventually([this] { return std::filesystem::exists(m_dir.path("nginx.pid")); })) {
            throw std::runtime_error{"nginx did not start: " + m_nginx->err()};
        }
    }

    std::string url() const { return fmt::format("https://127.0.0.1:{}", m_port); }
    std::string certificate() const { return m_dir.path("cert.pem"); }
    Args login() const { return {"--url", url(), "--ca-cert", certificate(), "--user", "loader"}; }

private:
    TempDir m_dir;
    int m_port = DeadPort{}.number();
    std::optional<Process> m_nginx;
};

class ServerSecurity : public ServerTest {
protected:
    /// Imports at the most talkative log level, and checks that the secret is neither shown nor stored.
    void expect_discreet_import(const Args& options, const Environment& environment, const std::string& secret) const {
        const Outcome outcome =
            import_opl(numbered_nodes(50), options + Args{"--replace", "--log-level", "debug"}, environment);
        ASSERT_TRUE(succeeded(outcome));
        EXPECT_EQ(count(), 50);
        EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr(secret)));
        EXPECT_THAT(call_cluster("GET", "/" + alias()).dump(), Not(HasSubstr(secret)));
    }
};

TEST_F(ServerSecurity, APasswordComesFromTheEnvironmentOrAFile) {
    const TlsFront front;
    expect_discreet_import(front.login(), {{"OSMDEX_PASSWORD", "open-sesame"}}, "open-sesame");
    const auto file = dir().write("password", "open-sesame\n");
    expect_discreet_import(front.login() + Args{"--password-file", file}, {}, "bG9hZGVyOm9wZW4tc2VzYW1l");
}

TEST_F(ServerSecurity, AWrongPasswordIsReportedInOneLine) {
    const TlsFront front;
    const Outcome outcome = import_opl(numbered_nodes(1), front.login(), {{"OSMDEX_PASSWORD", "open-barley"}});
    EXPECT_TRUE(failed_in_one_line(outcome, {"401", "password"}));
    EXPECT_THAT(outcome.err, Not(HasSubstr("open-barley")));
}

TEST_F(ServerSecurity, APasswordInAUrlIsNotShown) {
    const DeadPort dead;
    const Outcome outcome =
        import_opl(numbered_nodes(1), {"--url", fmt::format("http://loader:open-sesame@127.0.0.1:{}", dead.number())});
    EXPECT_THAT(outcome.status, testing::AnyOf(1, 2));
    EXPECT_THAT(outcome.err, Not(HasSubstr("open-sesame")));
}

TEST_F(ServerSecurity, CertificatesAreVerified) {
    const Environment password = {{"OSMDEX_PASSWORD", "open-sesame"}};
    const TlsFront untrusted;
    EXPECT_TRUE(
        failed_in_one_line(import_opl(numbered_nodes(1), {"--url", untrusted.url(), "--user", "loader"}, password),
                           {"certificate", "--ca-cert"}));
    const TlsFront misnamed{"DNS:other.invalid"};
    EXPECT_TRUE(failed_in_one_line(import_opl(numbered_nodes(1), misnamed.login(), password), {"certificate"}));
    EXPECT_EQ(indices(), Names{});
}

TEST_F(ServerSecurity, FirstContactSaysWhichOptionsToGive) {
    // A stock Elasticsearch closes a connection on which it gets plain HTTP.
    const RawServer hangs_up{[](const std::string&, const Connection&) {}};
    EXPECT_TRUE(failed_in_one_line(import_opl(numbered_nodes(1), {"--url", hangs_up.url()}),
                                   {"--url https://127.0.0.1", "--ca-cert", "--user elastic"}));
    const TlsFront front;
    EXPECT_TRUE(
        failed_in_one_line(import_opl(numbered_nodes(1), {"--url", "http" + front.url().substr(5)}), {"https://"}));
    EXPECT_TRUE(failed_in_one_line(import_opl(numbered_nodes(1), {"--url", front.url()}), {"http_ca.crt", "--user"}));
    EXPECT_TRUE(
        failed_in_one_line(import_opl(numbered_nodes(1), {"--url", front.url(), "--ca-cert", front.certificate()}),
                           {"asks for credentials", "--user"}));
}

TEST_F(ServerSecurity, AnApiKeyGoesWithEveryRequest) {
    const std::string key = "dGVzdDprZXk=";
    const MockServer proxy{[&](const Request& request) {
        EXPECT_EQ(request.header("authorization"), "ApiKey " + key) << request.target;
        return pass_on(request);
    }};
    expect_discreet_import({"--url", proxy.url()}, {{"OSMDEX_API_KEY", key}}, key);
    expect_discreet_import({"--url", proxy.url(), "--api-key-file", dir().write("key", key + "\n")}, {}, key);
}

void expect_signed(const Request& request, const AwsIdentity& identity, const std::string& token) {
    SCOPED_TRACE(request.method + " " + request.target);
    const std::string authorization = request.header("authorization");
    EXPECT_EQ(authorization, expected_authorization(request, identity));
    EXPECT_THAT(authorization, testing::AllOf(HasSubstr("host;"), HasSubstr("x-amz-date")));
    EXPECT_EQ(request.header("x-amz-security-token"), token);
    if (!token.empty()) {
        EXPECT_THAT(authorization, HasSubstr("x-amz-security-token"));
    }
    EXPECT_EQ(request.header("x-amz-content-sha256"), sha256_hex(request.wire_body));
}

TEST_F(ServerSecurity, EveryRequestIsSignedForAmazon) {
    const AwsIdentity identity = {"TESTKEY", "test/secret+key", "eu-west-1", "es"};
    const BulkProxy proxy;
    expect_discreet_import({"--url", proxy.url(), "--aws-region", identity.region},
                           {{"AWS_ACCESS_KEY_ID", identity.key_id}, {"AWS_SECRET_ACCESS_KEY", identity.secret}},
                           identity.secret);
    for (const Request& request : proxy.requests()) {
        expect_signed(request, identity, "");
    }
}

TEST_F(ServerSecurity, TheSignatureCoversTheSessionTokenAndTheCompressedBody) {
    const AwsIdentity identity = {"TESTKEY", "test/secret+key", "us-east-2", "other"};
    const std::string token = "test/token==";
    const BulkProxy proxy;
    expect_discreet_import(
        {"--url", proxy.url(), "--aws-region", identity.region, "--aws-service", "other", "--gzip", "on"},
        {{"AWS_ACCESS_KEY_ID", identity.key_id},
         {"AWS_SECRET_ACCESS_KEY", identity.secret},
         {"AWS_SESSION_TOKEN", token}},
        token);
    for (const Request& request : proxy.requests()) {
        expect_signed(request, identity, token);
    }
}

// Holds the check above to "get-vanilla-query-order-key-case" of Amazon's published test suite.
TEST(SignatureCheck, AgreesWithAmazonsExample) {
    Request request{"GET", "/?Param2=value2&Param1=value1"};
    request.headers = {{"host", "example.amazonaws.com"},
                       {"x-amz-date", "20150830T123600Z"},
                       {"authorization", "Credential=, SignedHeaders=host;x-amz-date, Signature="}};
    EXPECT_THAT(expected_authorization(
                    request, {"AKIDEXAMPLE", "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY", "us-east-1", "service"}),
                testing::EndsWith("b97d918cfa904a5beff61c982a1b6f458b799221646efd99d3219ec94cdf2500"));
}

} // namespace
} // namespace osmdex::test
