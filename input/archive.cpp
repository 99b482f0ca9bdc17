#include "input/archive.hpp"

#include "base/error.hpp"
#include "base/stop.hpp"
#include "base/strings.hpp"
#include "input/osm_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <unistd.h>

namespace osmdex {
namespace {

class Archive {
public:
    enum class Format { zip, xz };

    Archive(const File& file, Format format) : m_file(file) {
        if (format == Format::zip) {
            archive_read_support_format_zip_seekable(m_handle.get());
        } else {
            archive_read_support_filter_xz(m_handle.get());
            archive_read_support_format_raw(m_handle.get());
        }
        lseek(file.descriptor(), 0, SEEK_SET);
        check(archive_read_open_fd(m_handle.get(), file.descriptor(), bytes_at_once));
    }

    /// Moves on to the next file that is not a folder, and returns its name.
    std::optional<std::string> next_file() {
        for (archive_entry* entry = nullptr;;) {
            const int status = archive_read_next_header(m_handle.get(), &entry);
            if (status == ARCHIVE_EOF) {
                return std::nullopt;
            }
            check(status == ARCHIVE_WARN ? ARCHIVE_OK : status); // as for a name that the locale cannot spell
            if (const char* name = archive_entry_pathname(entry); archive_entry_filetype(entry) != AE_IFDIR) {
                return name != nullptr ? name : "unnamed.osm";
            }
        }
    }

    File extract() {
        File copy = File::temporary();
        std::string piece(bytes_at_once, '\0');
        uint64_t size = 0;
        const auto read = [&] { return archive_read_data(m_handle.get(), piece.data(), piece.size()); };
        for (la_ssize_t count = read(); count != 0; count = read()) {
            throw_if_stopped();
            check(count);
            check_expansion(m_file.size(), size += count);
            copy.write({piece.data(), static_cast<size_t>(count)});
        }
        return copy;
    }

private:
    static constexpr size_t bytes_at_once = 65536;

    void check(la_ssize_t status) const {
        if (status < 0) {
            const char* reason = archive_error_string(m_handle.get());
            fail("the archive is truncated, damaged or locked{}; download or copy it again",
                 reason != nullptr ? fmt::format(" ({})", trim(reason)) : "");
        }
    }

    const File& m_file;
    std::unique_ptr<archive, int (*)(archive*)> m_handle{archive_read_new(), archive_read_free};
};

bool is_named_as_osm(const std::string& name) {
    constexpr std::array endings{".osm", ".osh", ".osc",  ".pbf", ".o5m", ".o5c",
                                 ".opl", ".xml", ".json", ".gz",  ".bz2"};
    return std::ranges::any_of(endings,
                               [lower = lower_case(name)](const char* ending) { return lower.ends_with(ending); });
}

/// An export often comes with a read-me and its boundary, and macOS adds files of its own.
std::string osm_file_in_zip(const File& file) {
    std::vector<std::string> names;
    for (Archive zip(file, Archive::Format::zip); const auto name = zip.next_file();) {
        if (!name->starts_with("__MACOSX/") && !Path(*name).filename().string().starts_with('.')) {
            names.push_back(*name);
        }
    }
    if (names.size() > 1) {
        std::erase_if(names, std::not_fn(is_named_as_osm));
    }
    const auto is_json = [](const std::string& name) { return lower_case(name).ends_with(".json"); };
    if (!std::ranges::all_of(names, is_json)) {
        std::erase_if(names, is_json);
    }
    if (names.size() != 1) {
        fail("a zip file must hold one OSM file, and this has {}; unpack it, and name the files",
             names.empty() ? "none" : fmt::format("{:.300}", fmt::to_string(fmt::join(names, ", "))));
    }
    return names[0];
}

} // namespace

InputFile unpacked(InputFile input) {
    std::string magic(std::min<uint64_t>(input.file.size(), 5), '\0');
    input.file.read_at(0, magic.data(), magic.size());
    const bool is_zip = magic.starts_with("PK\x03\x04");
    if (!is_zip && magic != "\3757zXZ") {
        return input;
    }
    std::optional<InputFile> content;
    naming_file(input.name, [&] {
        const std::string wanted = is_zip ? osm_file_in_zip(input.file) : "";
        Archive archive(input.file, is_zip ? Archive::Format::zip : Archive::Format::xz);
        for (auto name = archive.next_file(); is_zip && name && name != wanted;) {
            name = archive.next_file();
        }
        content.emplace(is_zip ? input.name + "/" + wanted : input.name, archive.extract());
    });
    return std::move(*content);
}

} // namespace osmdex
