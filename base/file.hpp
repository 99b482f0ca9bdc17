#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace osmdex {

using Path = std::filesystem::path;

/// An open file whose errors name it.
class File {
public:
    /// Opens `path` with the flags of open(2).
    File(const Path& path, int flags);
    /// Takes over `descriptor`.
    File(int descriptor, std::string name) : m_descriptor(descriptor), m_name(std::move(name)) {}
    File(File&& other) noexcept;
    File& operator=(File&& other) noexcept;
    ~File();

    /// A file without a name in $TMPDIR or /var/tmp, which vanishes however the process ends.
    static File temporary();

    void write(std::string_view bytes) const;
    /// Reads up to `size` bytes; 0 means the end.
    size_t read(char* target, size_t size) const;
    /// Reads exactly `size` bytes. Threads may share the file.
    void read_at(uint64_t offset, char* target, size_t size) const;
    /// All the bytes of a regular file.
    std::string read_all() const;
    void sync() const;
    /// Gives it the permissions of `model` and, as far as this process may, its group and owner.
    void take_access_from(const Path& model) const;
    uint64_t size() const;
    bool is_regular() const;
    int descriptor() const { return m_descriptor; }

private:
    int m_descriptor;
    std::string m_name;
};

/// Waits for an exclusive lock on a file or folder, which holds while the result lives.
File locked(const Path& path);

/// The contents of a small file that a person wrote, as UTF-8 without a byte order mark.
std::string read_text_file(const Path& path, uint64_t size_limit = uint64_t{256} << 20U);

void remove_files(const Path& folder, const std::function<bool(const Path&)>& is_unwanted);

} // namespace osmdex
