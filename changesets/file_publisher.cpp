#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "changesets/destination.hpp"
#include "changesets/publisher.hpp"

namespace osmdex {
namespace {

class FilePublisher : public Publisher {
public:
    explicit FilePublisher(const PublishOptions& options) : m_options(options), m_reporter(options) {
        if (options.destination.starts_with("s3://")) {
            if (!m_bucket.emplace(options.destination, options.timeout).is_signed()) {
                require_aws_credentials(std::nullopt);
            }
        } else if (options.destination.contains("://")) {
            fail<UsageError>(
                "changesets go to a folder or to s3://BUCKET/PREFIX; for another server, set AWS_ENDPOINT_URL");
        }
    }

    std::string name() const override { return "changesets"; }

    void publish(const Snapshot& snapshot, std::span<const uint32_t> touched, std::span<const uint32_t> revisited,
                 Waiting& waiting) override {
        std::vector<uint32_t> asked(touched.begin(), touched.end());
        asked.append_range(revisited);
        sort_unique(asked);
        InfoById infos = m_reporter.fetch(snapshot, asked, delay);

        std::vector<uint32_t> to_write(touched.begin(), touched.end());
        for (const uint32_t id : asked) {
            const Json seen = waiting.contains(id) ? waiting[id].info : Json();
            if (infos.contains(id) && (infos[id].is_closed() || seen.is_null())) {
                to_write.push_back(id);
            } else if (!infos.contains(id) && !seen.is_null()) {
                infos[id] = seen;
            }
        }
        sort_unique(to_write);
        const auto first_commits = write_files(snapshot, to_write, infos);

        for (const uint32_t id : asked) {
            Wait& wait = waiting[id];
            wait.first_commit = first_commits.contains(id) ? first_commits.at(id) : wait.first_commit;
            wait.info = infos.contains(id) ? Json(infos[id]) : Json();
            const bool settled = !m_reporter.has_source() || (infos.contains(id) && infos[id].is_closed());
            // An outage ages nothing.
            const bool expired = !settled && delay.empty() && !wait.postpone();
            if (expired) {
                log::warning("changeset {} has not been reported as closed in two days; its files stay as they are",
                             id);
            }
            if (settled || expired) {
                waiting.erase(id);
            }
        }
    }

    void report(const Waiting& waiting) const override {
        log::info("changesets: published {} to {}, {} of them incomplete{}{}", m_written,
                  m_bucket ? m_bucket->name() : m_options.destination, m_incomplete,
                  m_left > 0 ? fmt::format("; kept {} files that knew more", m_left) : "",
                  waiting.empty() ? "" : fmt::format("; {} are open or lack metadata", waiting.size()));
    }

private:
    /// Returns the first commit of each.
    std::map<uint32_t, uint32_t> write_files(const Snapshot& snapshot, std::span<const uint32_t> ids,
                                             const InfoById& infos) {
        struct Job {
            explicit Job(const Snapshot& snapshot) : reader(snapshot) {}

            StoreReader reader;
            uint32_t id = 0;
            uint32_t first_commit = 0;
            bool incomplete = false;
        };
        std::map<uint32_t, uint32_t> first_commits;
        if (ids.empty()) {
            return first_commits;
        }
        const auto destination = m_bucket ? bucket_destination(*m_bucket, m_options.uploads, m_options.patience)
                                          : folder_destination(m_options.destination, m_options.durability);

        size_t next = 0;
        const auto read = [&](Job& job) {
            job.id = next < ids.size() ? ids[next++] : 0;
            return job.id != 0;
        };
        const auto work = [&](Job& job) {
            const auto put = [&](const ChangesetReport& report) {
                job.first_commit = report.changeset.first_commit;
                job.incomplete = report.incomplete;
                thread_local Text text; // a file may have megabytes, and there are more jobs than threads
                for (const auto format : {Publication::Format::json, Publication::Format::adiff}) {
                    text.clear();
                    (format == Publication::Format::json ? write_real_changeset : write_augmented_diff)(report, text);
                    destination->put({job.id, format, text.view(), report.knowledge});
                }
            };
            if (!Reporter::with_report(job.reader, job.id, infos.contains(job.id) ? &infos.at(job.id) : nullptr, put)) {
                log::warning("the store no longer has changeset {}", std::exchange(job.id, 0));
            }
        };
        run_pipeline<Job>(
            read, work,
            [&](const Job& job) {
                if (job.id != 0) {
                    first_commits[job.id] = job.first_commit;
                    ++m_written;
                    m_incomplete += job.incomplete ? 1 : 0;
                }
            },
            snapshot);
        m_left += destination->flush();
        return first_commits;
    }

    PublishOptions m_options;
    Reporter m_reporter;
    std::optional<RemoteFolder> m_bucket;
    uint64_t m_written = 0;
    uint64_t m_incomplete = 0;
    uint64_t m_left = 0;
};

} // namespace

std::unique_ptr<Publisher> file_publisher(const PublishOptions& options) {
    return std::make_unique<FilePublisher>(options);
}

} // namespace osmdex
