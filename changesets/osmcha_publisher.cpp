#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/work_queue.hpp"
#include "changesets/publisher.hpp"
#include "net/backoff.hpp"

namespace osmdex {
namespace {

class OsmchaPublisher : public Publisher {
public:
    explicit OsmchaPublisher(const PublishOptions& options) : m_options(options), m_url(options.osmcha_url) {}

    std::string name() const override { return "osmcha"; }
    bool needs_turns() const override { return true; }

    std::string why_undone(const Waiting& waiting) const override {
        return waiting.empty() ? "" : fmt::format("OSMCha has not imported changeset {} yet", waiting.begin()->first);
    }

    void publish(const Snapshot& snapshot, std::span<const uint32_t> touched, std::span<const uint32_t> revisited,
                 Waiting& waiting) override {
        std::vector<uint32_t> ids(touched.begin(), touched.end());
        ids.append_range(revisited);
        sort_unique(ids);
        std::mutex mutex;

        constexpr size_t most_connections = 4;
        WorkQueue posts(std::min(m_options.uploads, most_connections));
        for (const uint32_t id : ids) {
            posts.submit([&, id] {
                // Built anew each time, since the server replaces the whole summary.
                StoreReader reader(snapshot);
                const Changeset changeset = build_changeset(reader, id);
                const bool settled = changeset.first_edit == nullptr || post(id, tag_changes(changeset));
                const std::scoped_lock lock(mutex);
                waiting[id].first_commit = changeset.first_commit;
                const bool expired = !settled && !waiting[id].postpone();
                if (expired) {
                    log::warning("OSMCha has not imported changeset {} in two days; its tag changes are dropped", id);
                }
                if (settled || expired) {
                    waiting.erase(id);
                }
            });
        }
        posts.flush();
    }

    void report(const Waiting& waiting) const override {
        log::info("osmcha: posted {} summaries{}", m_posted.load(),
                  waiting.empty() ? "" : fmt::format("; {} changesets are not imported there yet", waiting.size()));
    }

private:
    /// Returns false if OSMCha has not imported the changeset yet.
    bool post(uint32_t id, const std::string& body) {
        HttpRequest request;
        request.method = "POST";
        request.url = fmt::format("{}/changesets/{}/tag-changes/", m_url.address, id);
        request.headers = {"Authorization: Token " + m_options.osmcha_token, "Content-Type: application/json"};
        request.body = body;
        request.timeout = m_options.timeout;
        request.reply_limit = uint64_t{1} << 20U;
        return with_retries(m_options.patience, [&] {
            const HttpReply reply = m_http.send(request);
            m_posted += reply.ok() ? 1 : 0;
            if (reply.status == 400 || reply.status == 413) {
                log::warning("OSMCha refused the tag changes of changeset {}: {}", id, reply.describe());
                return true;
            }
            if (reply.ok() || reply.status == 404) {
                return reply.ok();
            }
            if (!reply.transient()) {
                fail("OSMCha at {} refused the request: {}; check the URL, and that the token is a staff user's",
                     m_url.shown(), reply.describe());
            }
            reply.fail_with(fmt::format("cannot reach OSMCha at {}: {}; check that it runs, and --osmcha",
                                        m_url.shown(), reply.describe()));
        });
    }

    PublishOptions m_options;
    Url m_url;
    HttpClient m_http;
    std::atomic<uint64_t> m_posted = 0;
};

} // namespace

std::unique_ptr<Publisher> osmcha_publisher(const PublishOptions& options) {
    return std::make_unique<OsmchaPublisher>(options);
}

} // namespace osmdex
