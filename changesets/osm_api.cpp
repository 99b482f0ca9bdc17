#include "base/error.hpp"
#include "base/stop.hpp"
#include "changesets/info_source.hpp"
#include "net/backoff.hpp"
#include "net/http.hpp"

namespace osmdex {
namespace {

class OsmApi : public InfoSource {
public:
    OsmApi(const std::string& url, Duration timeout, Duration patience)
        : m_url(url), m_timeout(timeout), m_patience(patience) {
        if (!m_url.address.ends_with("/0.6")) {
            m_url.address += m_url.address.ends_with("/api") ? "/0.6" : "/api/0.6";
        }
    }

    void fetch(std::span<const uint32_t> ids, const FirstEdit& /*first_edit*/, InfoById& found) override {
        constexpr size_t ids_per_call = 100; // the API drops any more without a word
        for (size_t start = 0; start < ids.size(); start += ids_per_call) {
            found.merge(ask(ids.subspan(start, std::min(ids_per_call, ids.size() - start))));
        }
    }

private:
    InfoById ask(std::span<const uint32_t> ids) {
        if (std::chrono::steady_clock::now() >= m_stay_away_until) {
            Duration retry_after{};
            try {
                return with_retries(m_patience, [&] { return ask_once(ids); });
            } catch (const Interrupted&) {
                throw;
            } catch (const Outage& outage) {
                m_failure = outage.what();
                retry_after = outage.retry_after;
            } catch (const Error& error) {
                m_failure = error.what();
            }
            m_stay_away_until = std::chrono::steady_clock::now() + std::max(retry_after, m_patience);
        }
        fail<Outage>("cannot get changeset metadata from the OSM API at {}: {}", m_url.shown(), m_failure);
    }

    InfoById ask_once(std::span<const uint32_t> ids) {
        const File body = File::temporary();
        HttpRequest request;
        request.url = fmt::format("{}/changesets?changesets={}", m_url.address, fmt::join(ids, ","));
        request.login = m_url.login;
        request.timeout = m_timeout;
        request.reply_limit = uint64_t{64} << 20U;
        request.follow_redirects = true;
        request.on_data = [&](std::string_view bytes) { body.write(bytes); };
        const HttpReply reply = m_http.send(request);
        if (!reply.ok()) {
            reply.fail_with(reply.describe());
        }
        try {
            return read_changeset_infos(body);
        } catch (const Error& error) {
            throw Outage(error.what());
        }
    }

    Url m_url;
    Duration m_timeout;
    Duration m_patience;
    HttpClient m_http;
    std::chrono::steady_clock::time_point m_stay_away_until;
    std::string m_failure;
};

} // namespace

std::unique_ptr<InfoSource> osm_api_source(const std::string& url, Duration timeout, Duration patience) {
    return std::make_unique<OsmApi>(url, timeout, patience);
}

} // namespace osmdex
