#pragma once

#include "base/file.hpp"

#include <memory>
#include <vector>

namespace osmdex {

/// A file to read from its start, as often as needed.
struct InputFile {
    std::string name; ///< for messages
    File file;

    /// Opens a path, an http(s) URL, or `-` for standard input. All but regular files are first copied to a
    /// temporary one, as is the content of a zip or xz file.
    static InputFile open(const std::string& source);
    static std::vector<InputFile> open_all(const std::vector<std::string>& sources);
};

/// Throws Refusal if data has unpacked to far more than any real file does.
void check_expansion(uint64_t packed, uint64_t unpacked);

/// The bytes of a file, unpacked if it is gzip or bzip2.
class ByteStream {
public:
    explicit ByteStream(const File& file);
    ~ByteStream();

    /// The next piece, which holds until the next call; empty at the end. Throws if the file is cut or damaged.
    std::string_view next();

    /// How much of the file has been read.
    uint64_t offset() const;

    /// `gz`, `bz2` or nothing.
    std::string_view compression() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace osmdex
