#include "base/output_file.hpp"

#include "base/error.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace osmdex {

OutputFile::OutputFile(const Path& path, Existing existing) : m_path(path), m_file(open_target(existing)) {}

OutputFile::~OutputFile() {
    if (!m_draft.empty()) {
        unlink(m_draft.c_str());
    }
}

File OutputFile::open_target(Existing existing) {
    if (m_path == "-" || m_path == "/dev/stdout") {
        return {dup(STDOUT_FILENO), "standard output"};
    }
    std::error_code ignored;
    const auto status = std::filesystem::status(m_path, ignored);
    if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
        return {m_path, O_WRONLY};
    }
    if (std::filesystem::exists(status)) {
        if (existing == Existing::refuse) {
            fail("{} exists; add --overwrite to replace it", m_path.string());
        }
        m_path = std::filesystem::canonical(m_path); // a link stays a link
    }
    m_draft = m_path.parent_path() / fmt::format(".{}.{}.part", m_path.filename().string(), gettid());
    const int descriptor = open(m_draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        fail("cannot create {}: {}", m_path.string(), system_reason());
    }
    File draft(descriptor, m_path);
    draft.take_access_from(m_path);
    return draft;
}

void OutputFile::commit() {
    if (!m_draft.empty() && std::rename(m_draft.c_str(), m_path.c_str()) != 0) {
        fail("cannot create {}: {}", m_path.string(), system_reason());
    }
    m_draft.clear();
}

void write_file(const Path& path, std::string_view bytes) {
    OutputFile file(path, OutputFile::Existing::overwrite);
    file.write(bytes);
    file.commit();
}

void make_folder(const Path& path) {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error) {
        fail("cannot create the folder {}: {}; name one where you may write", path.string(), error.message());
    }
}

} // namespace osmdex
