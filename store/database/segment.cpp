#include "store/database/segment.hpp"

#include "base/stop.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <boost/endian/conversion.hpp>
#include <cassert>
#include <fcntl.h>
#include <libdeflate.h>

namespace osmdex {
namespace {

constexpr size_t entries_per_page = 64;

IndexPage::KeyStart start_of(std::string_view key) {
    std::array<unsigned char, 16> bytes{};
    std::ranges::copy(key.substr(0, bytes.size()), bytes.begin());
    return {boost::endian::load_big_u64(bytes.data()), boost::endian::load_big_u64(&bytes[8])};
}

std::shared_ptr<const IndexPage> decode_page(std::string bytes) {
    auto page = std::make_shared<IndexPage>();
    page->bytes = std::move(bytes);
    page->entries.reserve(entries_per_page);
    page->key_starts.reserve(entries_per_page);
    VarintReader in(page->bytes);
    page->is_leaf = in.number() == 0;
    while (!in.at_end()) {
        IndexPage::Entry& entry = page->entries.emplace_back();
        entry.key = in.string();
        page->key_starts.push_back(start_of(entry.key));
        if (in.number() != 0) {
            entry.target = Stretch::read(in);
        }
    }
    return page;
}

uint64_t next_serial() {
    static std::atomic<uint64_t> opened = 0;
    return ++opened;
}

} // namespace

Stretch Stretch::read(VarintReader& in) {
    return {in.number(), in.number(), static_cast<uint32_t>(in.number())};
}

void Stretch::write(VarintWriter& out) const {
    out.number(offset);
    out.number(size);
    out.number(checksum);
}

size_t IndexPage::lower_bound(std::string_view key) const {
    auto index = static_cast<size_t>(std::ranges::lower_bound(key_starts, start_of(key)) - key_starts.begin());
    while (index < entries.size() && entries[index].key < key) {
        ++index;
    }
    return index;
}

uint32_t checksum_of(std::string_view bytes) {
    return libdeflate_crc32(0, bytes.data(), bytes.size());
}

void fail_as_damaged(const Path& file, std::string_view cause) {
    fail<Damage>(
        "the store is damaged: {} {}; restore it from a backup, or run `osmdex import FILE --store {} --replace "
        "--force`",
        file.string(), cause, file.parent_path().string());
}

Segment::Segment(File file, Path path, SegmentInfo info)
    : m_info(std::move(info)), m_path(std::move(path)), m_file(std::move(file)), m_serial(next_serial()) {
    if (m_file.size() != m_info.file_size()) {
        fail_as_damaged(m_path, fmt::format("has {} bytes, and should have {}", m_file.size(), m_info.file_size()));
    }
}

// The file is read and not mapped, since a fault under a mapping would end the process.
std::string Segment::read(const Stretch& stretch) const {
    std::string bytes(stretch.size, '\0');
    m_file.read_at(stretch.offset, bytes.data(), bytes.size());
    if (checksum_of(bytes) != stretch.checksum) {
        fail_as_damaged(m_path, fmt::format("has a wrong checksum at byte {}", stretch.offset));
    }
    return bytes;
}

// Each thread keeps the pages that it has read of late, in under 2 MB.
std::shared_ptr<const IndexPage> Segment::page(const Stretch& stretch) const {
    struct KeptPage {
        uint64_t segment = 0;
        uint64_t offset = 0;
        std::shared_ptr<const IndexPage> page;
    };
    constexpr size_t pages_kept = 384;
    thread_local std::vector<KeptPage> pages(pages_kept);
    KeptPage& kept = pages[stretch.checksum % pages_kept];
    if (kept.segment != m_serial || kept.offset != stretch.offset) {
        kept = {m_serial, stretch.offset, decode_page(read(stretch))};
    }
    return kept.page;
}

Segment::Position Segment::seek(std::string_view key) const {
    auto current = page(m_info.root);
    while (!current->is_leaf) {
        current = page(current->entries.at(current->lower_bound(key)).target.value());
    }
    const size_t index = current->lower_bound(key);
    return {std::move(current), index};
}

std::optional<std::string> Segment::key_before(std::string_view key) const {
    std::optional<std::string> found;
    auto current = page(m_info.root);
    while (true) {
        const size_t index = current->lower_bound(key);
        if (index > 0) {
            found = current->entries[index - 1].key;
        }
        if (current->is_leaf || index == current->entries.size()) {
            return found;
        }
        current = page(current->entries[index].target.value());
    }
}

void Segment::check() const {
    check_below(m_info.root);
}

void Segment::check_below(const Stretch& stretch) const {
    throw_if_stopped();
    const auto current = decode_page(read(stretch));
    for (const IndexPage::Entry& entry : current->entries) {
        if (!current->is_leaf) {
            check_below(entry.target.value());
        } else if (entry.target) {
            read(*entry.target);
        }
    }
}

void SegmentWriter::add(std::string_view key, std::optional<std::string_view> value) {
    assert(m_info.last_key < key);
    m_info.last_key = key;
    add_entry(0, value ? std::optional(append(*value)) : std::nullopt);
}

Stretch SegmentWriter::append(std::string_view bytes) {
    constexpr size_t buffer_size = size_t{256} << 10U;
    if (m_buffer.size() >= buffer_size) {
        flush();
        // The disk begins now, so that the sync at the end has little left to wait for.
        sync_file_range(m_file.descriptor(), 0, static_cast<off_t>(m_written / buffer_size * buffer_size),
                        SYNC_FILE_RANGE_WRITE);
    }
    const Stretch stretch{size(), bytes.size(), checksum_of(bytes)};
    m_buffer += bytes;
    return stretch;
}

void SegmentWriter::flush() {
    m_file.write(m_buffer);
    m_written += m_buffer.size();
    m_buffer.clear();
}

// On every level, the entry that is added has the segment's last key so far.
void SegmentWriter::add_entry(size_t level, const std::optional<Stretch>& target) {
    m_pages.resize(std::max(m_pages.size(), level + 1));
    OpenPage& page = m_pages[level];
    VarintWriter out(page.bytes);
    if (page.entries == 0) {
        out.number(level);
    }
    out.string(m_info.last_key);
    out.number(target ? 1 : 0);
    if (target) {
        target->write(out);
    }
    if (++page.entries == entries_per_page) {
        add_entry(level + 1, close_page(level));
    }
}

Stretch SegmentWriter::close_page(size_t level) {
    const Stretch stretch = append(m_pages[level].bytes.view());
    m_pages[level].bytes.clear();
    m_pages[level].entries = 0;
    return stretch;
}

SegmentInfo SegmentWriter::finish() {
    for (size_t level = 0; level + 1 < m_pages.size(); ++level) {
        if (m_pages[level].entries > 0) {
            add_entry(level + 1, close_page(level));
        }
    }
    m_info.root = close_page(m_pages.size() - 1);
    flush();
    return m_info;
}

} // namespace osmdex
