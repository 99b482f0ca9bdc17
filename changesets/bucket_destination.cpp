#include "base/error.hpp"
#include "base/file.hpp"
#include "base/gzip.hpp"
#include "base/work_queue.hpp"
#include "changesets/destination.hpp"
#include "changesets/knowledge.hpp"
#include "net/backoff.hpp"
#include "net/remote_folder.hpp"

namespace osmdex {
namespace {

class BucketDestination : public Destination {
public:
    BucketDestination(RemoteFolder& bucket, size_t uploads, Duration patience)
        : m_bucket(bucket), m_patience(patience), m_uploads(uploads) {}

    void put(const Publication& file) override {
        // As the files that clients read today are stored.
        const bool packed = file.format == Publication::Format::adiff;
        HttpRequest request;
        request.method = "PUT";
        request.url = file.name();
        request.headers = packed ? std::vector<std::string>{"Content-Type: application/xml", "Content-Encoding: gzip"}
                                 : std::vector<std::string>{"Content-Type: text/plain"};
        m_uploads.submit([this, request, own = file, content = std::string(file.content),
                          packed_body = packed ? gzip(file.content) : ""]() mutable {
            own.content = content;
            request.body = packed_body.empty() ? content : packed_body;
            with_retries(m_patience, [&] { upload(request, own); });
        });
    }

    uint64_t flush() override {
        m_uploads.flush();
        return m_left;
    }

private:
    void upload(const HttpRequest& request, const Publication& file) {
        if (m_uploads.closing()) {
            return;
        }
        const HttpReply reply = replace_unless_it_knows_more(request, file);
        if (reply.ok()) {
            return;
        }
        const std::string failure =
            fmt::format("cannot upload {}/{}: {}", m_bucket.name(), request.url, RemoteFolder::reason_of(reply));
        // Another writer came in between, or the file that is there cannot be read.
        if (reply.status == 409 || reply.status == 412) {
            throw Outage(failure + "; osmdex needs s3:GetObject as well as s3:PutObject");
        }
        const std::string code = aws_element(reply.body, "Code");
        if (reply.transient() || code == "RequestTimeout" || code == "ExpiredToken") {
            throw Outage(failure, reply.retry_after());
        }
        throw Error(failure + "; check the bucket's name and the AWS_* settings");
    }

    HttpReply replace_unless_it_knows_more(const HttpRequest& request, const Publication& file) {
        constexpr uint64_t largest_file = uint64_t{5} << 30U; // all that one upload can store
        std::optional<File> stored;
        HttpRequest look;
        look.url = request.url;
        look.reply_limit = largest_file;
        // Some servers unpack a file for a client that does not ask for it as it is, and then give another ETag.
        look.headers = {"Accept-Encoding: gzip"};
        look.on_data = [&](std::string_view bytes) {
            (stored ? *stored : stored.emplace(File::temporary())).write(bytes);
        };
        HttpReply present = m_bucket.send(look);
        if (present.transient()) {
            return present;
        }
        if (present.ok() && stored && present.headers.contains("etag") && knows_more(*stored, file)) {
            ++m_left;
            return present;
        }
        // The condition fails if another worker came in between. Without the right to list, a missing key is a 403.
        HttpRequest conditional = request;
        conditional.headers.push_back(present.ok() ? "If-Match: " + present.headers["etag"] : "If-None-Match: *");
        HttpReply reply = m_bucket.send(conditional);
        if (constexpr int not_implemented = 501; reply.status == not_implemented) {
            reply = m_bucket.send(request);
        }
        if (reply.ok() && !reply.headers.contains("etag")) {
            reply.status = 0;
            reply.failure = "the reply has no ETag, so it is not from S3";
        }
        return reply;
    }

    RemoteFolder& m_bucket;
    Duration m_patience;
    std::atomic<uint64_t> m_left = 0;
    WorkQueue m_uploads;
};

} // namespace

std::unique_ptr<Destination> bucket_destination(RemoteFolder& bucket, size_t uploads, Duration patience) {
    return std::make_unique<BucketDestination>(bucket, uploads, patience);
}

} // namespace osmdex
