#include "query/hit_sorter.hpp"

#include "base/strings.hpp"
#include "mapping/document_reader.hpp"
#include "osm/tag_values.hpp"

namespace osmdex {
namespace {

constexpr std::array own_sort_keys{"@id", "@length", "@perimeter", "@area", "@distance"};

Rank rank_of_field(const Field& field) {
    return std::visit(
        []<typename Value>(Value value) -> Rank {
            if constexpr (std::is_arithmetic_v<Value>) {
                return {Rank::number, static_cast<double>(value)};
            } else {
                return {Rank::text, 0, std::string(value)};
            }
        },
        field.value);
}

} // namespace

SortOrder SortOrder::parse(std::string_view text) {
    const std::string lower = lower_case(text);
    const bool is_descending = lower.ends_with(":desc");
    const std::string key(
        key_named_by(is_descending || lower.ends_with(":asc") ? text.substr(0, text.rfind(':')) : text));
    if (key.empty() || !is_utf8(key) || (key.starts_with('@') && !std::ranges::contains(own_sort_keys, key))) {
        fail<UsageError>("give a tag's key, fields.NAME or one of {}; add :desc for the highest first",
                         fmt::join(own_sort_keys, ", "));
    }
    return {key, is_descending};
}

Rank Rank::of(const Feature& hit, const std::string& key) {
    if (const auto* own = std::ranges::find(own_sort_keys, key); own != own_sort_keys.end()) {
        const std::array values{static_cast<double>(hit.object.id), hit.measures.length, hit.measures.perimeter,
                                hit.measures.area, hit.distance.value_or(0)};
        return {number, values.at(own - own_sort_keys.begin())};
    }
    if (const auto name = field_named_by(key)) {
        const auto field = std::ranges::find(hit.fields, *name, &Field::name);
        return field != hit.fields.end() ? rank_of_field(*field) : Rank();
    }
    const auto value = hit.object.tag(key);
    if (!value) {
        return {};
    }
    const auto found = number_in(key, *value);
    return found ? Rank{number, *found} : Rank{text, 0, std::string(*value)};
}

bool HitSorter::is_before(const Entry& one, const Entry& other) const {
    if (one.rank == other.rank) {
        return one.object < other.object;
    }
    if (one.rank.sort != other.rank.sort) {
        return one.rank.sort < other.rank.sort;
    }
    const bool is_lower = std::tie(one.rank.value, one.rank.spelling) < std::tie(other.rank.value, other.rank.spelling);
    return is_lower != m_is_descending;
}

void HitSorter::add(Rank rank, const Feature& hit, const std::function<std::string()>& document) {
    Entry entry{std::move(rank), hit.object.object_id(), hit.distance};
    ++m_added;
    if (is_over_limit()) {
        if (!is_before(entry, m_kept.front())) {
            return;
        }
        std::ranges::pop_heap(m_kept, order());
        m_kept.pop_back();
    }
    const std::string json = document();
    entry.offset = m_documents.append(json);
    entry.size = json.size();
    m_kept.push_back(std::move(entry));
    std::ranges::push_heap(m_kept, order());
}

void HitSorter::read(const HitFinder::Visit& visit) {
    std::ranges::sort(m_kept, order());
    DocumentReader reader;
    for (const Entry& entry : m_kept) {
        std::string json(entry.size, '\0');
        m_documents.read(entry.offset, json.data(), json.size());
        rapidjson::Document document;
        Feature& hit = reader.read(entry.object, document.ParseInsitu(json.data()));
        hit.distance = entry.distance;
        visit(hit);
    }
}

} // namespace osmdex
