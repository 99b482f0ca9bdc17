#include "store/sources.hpp"

#include "base/algorithms.hpp"
#include "base/error.hpp"
#include "base/strings.hpp"

#include <filesystem>
#include <fmt/format.h>
#include <ranges>
#include <re2/re2.h>

namespace osmdex {

const Source* Sources::find(std::string_view name) const {
    const auto found = std::ranges::find(*this, name, &Source::name);
    return found != end() ? &*found : nullptr;
}

const Source& Sources::named(std::string_view name) const {
    const Source* found = find(name);
    if (found == nullptr) {
        fail<UsageError>("the store has no source \"{}\"; it has {}", name, names_of(numbers()));
    }
    return *found;
}

SourceNumbers Sources::numbers() const {
    return {std::from_range, *this | std::views::transform(&Source::number)};
}

SourceNumbers Sources::following(std::string_view feed_url) const {
    SourceNumbers found = numbers();
    std::erase_if(found, [&](uint32_t number) { return numbered(number).feed_url != feed_url; });
    return found;
}

std::string Sources::names_of(const SourceNumbers& numbers) const {
    const auto name_of_number = [&](uint32_t number) { return numbered(number).name; };
    return fmt::format("{}", fmt::join(numbers | std::views::transform(name_of_number), ", "));
}

std::vector<std::string> Sources::feeds() const {
    std::vector urls(std::from_range, *this | std::views::transform(&Source::feed_url));
    std::erase(urls, "");
    sort_unique(urls);
    return urls;
}

int64_t Sources::highest_sequence() const {
    return std::ranges::max(*this | std::views::transform([](const Source& source) {
        return source.feed_url.empty() ? no_sequence : source.sequence;
    }));
}

Time Sources::oldest_time() const {
    Time oldest = 0;
    for (const Source& source : *this) {
        if (source.time > 0 && (oldest == 0 || source.time < oldest)) {
            oldest = source.time;
        }
    }
    return oldest;
}

std::string Sources::free_name(const std::string& wanted) const {
    std::string name = wanted;
    for (int copy = 2; find(name) != nullptr; ++copy) {
        name = fmt::format("{}-{}", wanted, copy);
    }
    return name;
}

// A name has only characters that need no quoting in a shell, in a metric's label or before an equals sign.
std::string source_name_for(std::string_view file) {
    std::string name =
        std::filesystem::path(file.substr(0, file.contains("://") ? file.find('?') : file.size())).filename();
    if (!is_utf8(name)) {
        std::erase_if(name, [](unsigned char byte) { return byte >= 0x80; });
    }
    RE2::Replace(&name,
                 R"((?i)(-latest|-\d{6}|-\d{8}|-\d{4}-\d\d-\d\d)?(\.(osm|osh|pbf|xml|o5m|opl|json|gz|bz2|xz|zip))*$)",
                 "");
    RE2::GlobalReplace(&name, R"([^\pL\pM\pN._]+)", "-");
    RE2::GlobalReplace(&name, "^[-.]+|-$", "");
    return name.empty() ? "data" : name;
}

ForSource<std::string> split_source_name(const std::string& argument) {
    ForSource<std::string> parts;
    std::error_code ignored;
    if (!argument.contains('=') || std::filesystem::exists(argument, ignored) ||
        !RE2::FullMatch(argument, R"(([\pL\pN_][\pL\pM\pN._-]*)=(.+))", &parts.name, &parts.value)) {
        return {"", argument};
    }
    return parts;
}

} // namespace osmdex
