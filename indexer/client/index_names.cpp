#include "indexer/client/index_names.hpp"

#include "base/error.hpp"
#include <algorithm>
#include <array>

namespace osmdex {
namespace {

constexpr std::array suffixes{"node", "way", "relation", "history"};

} // namespace

IndexNames::IndexNames(std::string name) : m_name(std::move(name)) {
    constexpr size_t longest = 200;
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789._-";
    if (m_name.empty() || m_name.size() > longest || m_name.find_first_not_of(allowed) != std::string::npos ||
        m_name.find_first_of("._-") == 0) {
        fail<UsageError>("\"{}\" cannot name an index: use up to {} of a-z, 0-9, '.', '_' and '-', "
                         "starting with a letter or digit",
                         m_name, longest);
    }
    for (const std::string suffix : suffixes) {
        if (m_name.ends_with("-" + suffix)) {
            fail<UsageError>("\"{}\" cannot name an index: osmdex itself adds -{} to a name", m_name, suffix);
        }
    }
}

std::string IndexNames::alias(std::string_view suffix) const {
    return fmt::format("{}-{}", m_name, suffix);
}

std::string IndexNames::index(std::string_view suffix, std::string_view load) const {
    return fmt::format("{}-{}-{}", m_name, suffix, load);
}

std::string IndexNames::write_alias(std::string_view suffix, std::string_view load) const {
    return index(suffix, load) + "-write";
}

std::string IndexNames::replaced_alias(std::string_view suffix, std::string_view load) const {
    return index(suffix, load) + "-replaced";
}

std::string_view IndexNames::suffix_of(std::string_view index) const {
    const std::string_view rest = index.substr(std::min(index.size(), m_name.size() + 1));
    return rest.substr(0, rest.find('-'));
}

bool IndexNames::is_public(std::string_view name) const {
    return name == m_name || std::ranges::any_of(suffixes, [&](const char* suffix) { return name == alias(suffix); });
}

} // namespace osmdex
