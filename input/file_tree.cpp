#include "input/file_tree.hpp"

#include "base/error.hpp"

#include <fcntl.h>

namespace osmdex {

FileTree::FileTree(const std::string& location, Duration timeout) {
    if (RemoteFolder::is_remote(location)) {
        m_name = m_remote.emplace(location, timeout).name();
    } else if (location.contains("://") && !location.starts_with("file://")) {
        fail<UsageError>("{}:// is not supported; give an http(s) or s3:// URL, or a folder",
                         location.substr(0, location.find("://")));
    } else {
        const Path folder = std::filesystem::absolute(location.substr(location.starts_with("file://") ? 7 : 0));
        m_name = (folder / "x").lexically_normal().parent_path();
    }
}

std::optional<InputFile> FileTree::fetch(const std::string& path, uint64_t size_limit) {
    const std::string name = m_name + "/" + path;
    if (!m_remote) {
        return std::filesystem::exists(name) ? std::optional(InputFile{name, File(name, O_RDONLY)}) : std::nullopt;
    }
    File copy = File::temporary();
    HttpRequest request;
    request.url = path;
    request.reply_limit = size_limit;
    request.on_data = [&](std::string_view bytes) { copy.write(bytes); };
    const HttpReply reply = m_remote->send(request);
    if (reply.ok()) {
        return InputFile{name, std::move(copy)};
    }
    // S3 answers 403 for a missing file if the caller may not list the bucket, so in a subfolder that counts as
    // missing. For a file at the top, such as state.txt, it stays an error, so that a real lack of rights is reported.
    const bool denied_below =
        reply.status == 403 && aws_element(reply.body, "Code") == "AccessDenied" && Path(path).has_parent_path();
    if (reply.status == 404 || reply.status == 410 || denied_below) {
        return std::nullopt;
    }
    if (reply.oversized) {
        fail<Refusal>("cannot fetch {}: {}", name, reply.failure);
    }
    reply.fail_with(fmt::format("cannot fetch {}: {}", name, RemoteFolder::reason_of(reply)));
}

} // namespace osmdex
