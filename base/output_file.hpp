#pragma once

#include "base/file.hpp"

namespace osmdex {

/// A file that appears whole under its name, or not at all. `-` is standard output; a device or pipe is written
/// in place.
class OutputFile {
public:
    enum class Existing { refuse, overwrite };

    OutputFile(const Path& path, Existing existing);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes) const { m_file.write(bytes); }

    const File& file() const { return m_file; }

    /// Gives the file its name. Without this call it is removed.
    void commit();

private:
    File open_target(Existing existing);

    Path m_path;
    Path m_draft;
    File m_file;
};

/// Creates or replaces a file in one step.
void write_file(const Path& path, std::string_view bytes);

/// Creates a folder and its parents where they are missing.
void make_folder(const Path& path);

} // namespace osmdex
