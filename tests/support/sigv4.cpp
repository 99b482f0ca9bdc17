#include "support/sigv4.hpp"

#include "support/files.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <array>
#include <set>

namespace osmdex::test {
namespace {

using Sha256Digest = std::array<unsigned char, 32>;

std::string digest_as_hex(const Sha256Digest& digest) {
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

template <typename Key>
Sha256Digest keyed_digest(const Key& key, const std::string& message) {
    const std::vector<unsigned char> bytes(message.begin(), message.end());
    Sha256Digest digest{};
    HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes.data(), bytes.size(), digest.data(), nullptr);
    return digest;
}

std::string aws_encoded(const std::string& text, std::string_view kept = "-_.~") {
    std::string encoded;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        const bool plain = std::isalnum(byte) != 0 || kept.contains(c);
        encoded += plain ? std::string{c} : fmt::format("%{:02X}", byte);
    }
    return encoded;
}

std::string percent_decoded(std::string text) {
    for (auto at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1)) {
        text.replace(at, 3, 1, static_cast<char>(std::stoi(text.substr(at + 1, 2), nullptr, 16)));
    }
    return text;
}

std::string aws_canonical_query(const std::string& query) {
    std::multiset<std::pair<std::string, std::string>> parameters;
    for (const auto& parameter : split(query, '&')) {
        const auto parts = split(parameter + "==", '=');
        parameters.emplace(aws_encoded(percent_decoded(parts.at(0))), aws_encoded(percent_decoded(parts.at(1))));
    }
    std::string canonical;
    for (const auto& [name, value] : parameters) {
        canonical += fmt::format("{}{}={}", canonical.empty() ? "" : "&", name, value);
    }
    return canonical;
}

} // namespace

std::string sha256_hex(const std::string& data) {
    Sha256Digest digest{};
    EVP_Digest(data.data(), data.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
    return digest_as_hex(digest);
}

std::string expected_authorization(const Request& request, const AwsIdentity& identity) {
    const std::string signed_headers = split(split(request.header("authorization"), '=').at(2), ',').at(0);
    std::string headers;
    for (const auto& name : split(signed_headers, ';')) {
        headers += fmt::format("{}:{}\n", name, request.header(name));
    }
    const auto target = split(request.target + "??", '?');
    // Every service but S3 encodes the path a second time.
    const std::string path = identity.service == "s3" ? target.at(0) : aws_encoded(target.at(0), "-_.~/");
    const std::string canonical =
        fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, path, aws_canonical_query(target.at(1)), headers,
                    signed_headers, sha256_hex(request.wire_body));

    const std::string time = request.header("x-amz-date");
    const std::string day = time.substr(0, 8);
    const std::string scope = fmt::format("{}/{}/{}/aws4_request", day, identity.region, identity.service);
    const std::string to_sign = fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, sha256_hex(canonical));
    Sha256Digest digest = keyed_digest("AWS4" + identity.secret, day);
    for (const auto& step : {identity.region, identity.service, std::string{"aws4_request"}, to_sign}) {
        digest = keyed_digest(digest, step);
    }
    return fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", identity.key_id, scope,
                       signed_headers, digest_as_hex(digest));
}

} // namespace osmdex::test
