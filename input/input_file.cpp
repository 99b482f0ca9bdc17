#include "input/input_file.hpp"

#include "base/context.hpp"
#include "base/stop.hpp"
#include "net/backoff.hpp"
#include "net/http.hpp"

#include "input/archive.hpp"
#include <boost/iostreams/filter/bzip2.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filtering_streambuf.hpp>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

namespace osmdex {
namespace {

constexpr size_t piece_size = 65536;

uint64_t free_bytes(const File& file) {
    struct statvfs disk{};
    return fstatvfs(file.descriptor(), &disk) == 0 && disk.f_blocks > 0 ? disk.f_bavail * disk.f_frsize : UINT64_MAX;
}

InputFile download(const Url& url) {
    HttpClient client;
    return with_retries(std::chrono::seconds(10), [&]() -> InputFile {
        File copy = File::temporary();
        HttpRequest request;
        request.url = url.address;
        request.login = url.login;
        request.follow_redirects = true;
        // A limit on size is the only guard against a reply that never ends. Mirrors state their length, and may fill
        // the free disk space. Overpass and the OSM API do not, and get a limit that follows from --memory.
        request.reply_limit = memory_budget().largest_download_of_unknown_size();
        request.stated_reply_limit = std::clamp<uint64_t>(free_bytes(copy), 1, uint64_t{1} << 40U);
        request.on_data = [&](std::string_view bytes) { copy.write(bytes); };
        const HttpReply reply = client.send(request);
        if (reply.ok()) {
            return {url.shown(), std::move(copy)};
        }
        if (reply.oversized) {
            fail<Refusal>("cannot download {}: {}; that is --memory where the server states no length, and else the "
                          "room in TMPDIR, up to 1TB",
                          url.shown(), reply.failure);
        }
        reply.fail_with(fmt::format("cannot download {}: {}", url.shown(), reply.describe()));
    });
}

/// A file as a Boost.Iostreams source.
struct FileSource : boost::iostreams::source {
    const File* file = nullptr;
    uint64_t* offset = nullptr;

    std::streamsize read(char* target, std::streamsize most) const {
        const size_t count = std::min(static_cast<uint64_t>(most), file->size() - *offset);
        file->read_at(*offset, target, count);
        *offset += count;
        return count == 0 ? -1 : static_cast<std::streamsize>(count);
    }
};

} // namespace

InputFile InputFile::open(const std::string& source) {
    if (is_http_url(source)) {
        return unpacked(download(Url(source)));
    }
    const std::string name = source == "-" ? "standard input" : source;
    File file = source == "-" ? File(dup(STDIN_FILENO), name) : File(Path(source), O_RDONLY);
    if (file.is_regular()) {
        return unpacked({name, std::move(file)});
    }
    File copy = File::temporary();
    std::string piece(piece_size, '\0');
    while (const size_t count = file.read(piece.data(), piece.size())) {
        throw_if_stopped();
        copy.write({piece.data(), count});
    }
    return unpacked({name, std::move(copy)});
}

std::vector<InputFile> InputFile::open_all(const std::vector<std::string>& sources) {
    std::vector<InputFile> inputs;
    std::ranges::transform(sources, std::back_inserter(inputs), open);
    return inputs;
}

void check_expansion(uint64_t packed, uint64_t unpacked) {
    // Real files unpack to at most about 30 times their size, which history XML in bzip2 reaches.
    constexpr uint64_t most_times = 100;
    constexpr uint64_t always_allowed = uint64_t{64} << 20U;
    if (unpacked > always_allowed + most_times * packed) {
        fail<Refusal>("it unpacks to over the limit of {} times its size, as no real OSM data does", most_times);
    }
}

struct ByteStream::State {
    uint64_t offset = 0;
    uint64_t unpacked = 0;
    std::string_view compression;
    boost::iostreams::filtering_istreambuf stream;
    std::string piece = std::string(piece_size, '\0');
};

ByteStream::ByteStream(const File& file) : m_state(std::make_unique<State>()) {
    std::string magic(std::min<uint64_t>(file.size(), 3), '\0');
    file.read_at(0, magic.data(), magic.size());
    if (magic.starts_with("\x1f\x8b")) {
        m_state->compression = "gz";
        m_state->stream.push(boost::iostreams::gzip_decompressor(15, piece_size), piece_size);
    } else if (magic == "BZh") {
        m_state->compression = "bz2";
        m_state->stream.push(boost::iostreams::bzip2_decompressor(false, piece_size), piece_size);
    }
    m_state->stream.push(FileSource{{}, &file, &m_state->offset}, piece_size);
}

ByteStream::~ByteStream() = default;

std::string_view ByteStream::next() {
    try {
        const auto size = static_cast<size_t>(m_state->stream.sgetn(m_state->piece.data(), piece_size));
        check_expansion(m_state->offset, m_state->unpacked += size);
        return {m_state->piece.data(), size};
    } catch (const std::ios_base::failure&) {
        fail("its {} data is truncated or damaged; download or copy it again",
             m_state->compression == "gz" ? "gzip" : "bzip2");
    }
}

uint64_t ByteStream::offset() const {
    return m_state->offset;
}

std::string_view ByteStream::compression() const {
    return m_state->compression;
}

} // namespace osmdex
