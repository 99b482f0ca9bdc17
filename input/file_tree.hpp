#pragma once

#include "input/input_file.hpp"
#include "net/remote_folder.hpp"

namespace osmdex {

/// The files below a URL, in a bucket or in a local folder, for reading.
class FileTree {
public:
    FileTree(const std::string& location, Duration timeout);

    /// The URL without its credentials, or the folder's absolute path.
    const std::string& name() const { return m_name; }

    /// Nothing if there is no such file. Tries once; throws Outage if there is no answer, and Refusal if a download
    /// is past the limit.
    std::optional<InputFile> fetch(const std::string& path, uint64_t size_limit);

private:
    std::optional<RemoteFolder> m_remote;
    std::string m_name;
};

} // namespace osmdex
