#include "output/columns.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"
#include "base/time.hpp"
#include "geometry/centroid.hpp"
#include "geometry/geojson.hpp"

#include <map>
#include <ranges>

namespace osmdex {
namespace {

using Getter = std::function<Value(const RowSource&)>;

template <typename Number>
Value literal(Number number) {
    Text text;
    return {Value::literal, (text << number).str()};
}

Value text_value(std::string_view text) {
    return {text.empty() ? Value::none : Value::text, std::string(text)};
}

Value value_of(std::span<const Field> fields, std::string_view name) {
    const auto field = std::ranges::find(fields, name, &Field::name);
    if (field == fields.end()) {
        return {};
    }
    const auto* text = std::get_if<std::string_view>(&field->value);
    return text != nullptr ? Value{Value::text, std::string(*text)} : literal(*field);
}

Getter coordinate(int32_t Location::* axis, Degrees::Decimals decimals = Degrees::Decimals::fewest) {
    return [=](const RowSource& row) {
        const Location centre = row.centroid.known() ? row.centroid : centroid(row.measured.shape());
        return centre.known() ? literal(Degrees{centre.*axis, decimals}) : Value();
    };
}

Getter measure_of(Quantity quantity) {
    return [=](const RowSource& row) { return literal(Rounded{row.measured[quantity]}); };
}

Getter counter(uint32_t Object::* member) {
    return [=](const RowSource& row) { return row.object.*member != 0 ? literal(row.object.*member) : Value(); };
}

Getter tag_of(std::string key) {
    return [key = std::move(key)](const RowSource& row) {
        const auto value = row.object.tag(key);
        return value ? Value{Value::text, std::string(*value)} : Value();
    };
}

Value all_tags(const RowSource& row) {
    Text tags;
    tags << '{';
    for (Separator comma; const Tag& tag : row.object.tags) {
        tags << comma << Quoted{tag.key} << ':' << Quoted{tag.value};
    }
    return {Value::json, (tags << '}').str()};
}

const std::map<std::string, Getter, std::less<>>& common_columns() {
    static const std::map<std::string, Getter, std::less<>> columns{
        {"@type", [](const RowSource& row) { return text_value(name_of(row.object.type)); }},
        {"@id", [](const RowSource& row) { return literal(row.object.id); }},
        {"@lon", coordinate(&Location::x)},
        {"@lat", coordinate(&Location::y)},
        {"@length", measure_of(Quantity::length)},
        {"@perimeter", measure_of(Quantity::perimeter)},
        {"@area", measure_of(Quantity::area)},
        {"@distance", [](const RowSource& row) { return row.distance ? literal(Rounded{*row.distance}) : Value(); }},
        {"@kind", [](const RowSource& row) { return text_value(name_of(row.shape.kind)); }},
        {"@shapeIssue", [](const RowSource& row) { return text_value(name_of(row.shape.issue)); }},
        {"@wkt", [](const RowSource& row) { return text_value(as_wkt(row.shape)); }},
        {"@tags", all_tags},
        {"@version", counter(&Object::version)},
        {"@timestamp",
         [](const RowSource& row) {
             return text_value(row.object.timestamp != 0 ? format_time(row.object.timestamp) : "");
         }},
        {"@changeset", counter(&Object::changeset)},
        {"@uid", counter(&Object::uid)},
        {"@user", [](const RowSource& row) { return text_value(row.object.user); }}};
    return columns;
}

Getter getter_for(const std::string& name, std::span<const std::string> own_names) {
    if (std::ranges::contains(own_names, name)) {
        return [name](const RowSource& row) { return value_of(row.own, name); };
    }
    if (field_named_by(name)) {
        return [name](const RowSource& row) { return value_of(row.fields, *field_named_by(name)); };
    }
    if (!name.starts_with('@')) {
        return tag_of(std::string(key_named_by(name)));
    }
    if (!common_columns().contains(name)) {
        std::vector known(std::from_range, std::views::keys(common_columns()));
        known.append_range(own_names);
        fail<UsageError>("--columns: there is no column {}; besides tags and fields.NAME, there are {}", name,
                         fmt::join(known, ", "));
    }
    return common_columns().at(name);
}

std::string shortened(std::string_view text, size_t characters) {
    const std::string start = fmt::format("{:.{}}", text, characters);
    return start.size() < text.size() ? start + "…" : start;
}

Value size_with_unit(const RowSource& row) {
    const auto [length, perimeter, area] = row.measured.measures();
    if (area > 0) {
        return text_value(area < 1e6 ? fmt::format("{:.0f} m²", area) : fmt::format("{:.1f} km²", area / 1e6));
    }
    return length == 0
               ? Value()
               : text_value(length < 1e4 ? fmt::format("{:.0f} m", length) : fmt::format("{:.1f} km", length / 1e3));
}

/// Keys with a colon are details, such as addresses and translations, and so come last.
Value tag_summary(const RowSource& row) {
    std::string text;
    for (const bool details : {false, true}) {
        for (const Tag& tag : row.object.tags) {
            if (tag.key != "name" && tag.key.contains(':') == details) {
                text.append(text.empty() ? "" : ", ").append(tag.key).append("=").append(tag.value);
            }
        }
    }
    return text_value(shortened(text, 70));
}

} // namespace

std::vector<Column> parse_columns(std::string_view list, std::span<const std::string> own_names) {
    constexpr size_t most_columns = 1000;
    std::vector<Column> columns;
    for (const std::string_view name : split(list, ',')) {
        if (name.empty() || !is_utf8(name) || std::ranges::contains(columns, name, &Column::heading) ||
            columns.size() == most_columns) {
            fail<UsageError>("--columns: give up to {} different names between commas, as in name,addr:street,@id",
                             most_columns);
        }
        columns.push_back({std::string(name), getter_for(std::string(name), own_names)});
    }
    return columns;
}

std::vector<Column> default_csv_columns(bool with_distance) {
    const auto& common = common_columns();
    std::vector<Column> columns{{"type", common.at("@type")},
                                {"id", common.at("@id")},
                                {"name", tag_of("name")},
                                {"lon", common.at("@lon")},
                                {"lat", common.at("@lat")}};
    if (with_distance) {
        columns.push_back({"distance_m", common.at("@distance")});
    }
    const auto all_lines = [](const RowSource& row) {
        return literal(Rounded{row.measured[Quantity::length] + row.measured[Quantity::perimeter]});
    };
    columns.insert(columns.end(), {{"length_m", all_lines}, {"area_m2", common.at("@area")}, {"tags", all_tags}});
    return columns;
}

std::vector<Column> default_table_columns(bool with_distance) {
    std::vector<Column> columns{
        {"object", [](const RowSource& row) { return text_value(to_string(row.object.object_id())); }},
        {"name", [](const RowSource& row) { return text_value(shortened(row.object.tag("name").value_or(""), 40)); }},
        {"lon", coordinate(&Location::x, Degrees::Decimals::seven)},
        {"lat", coordinate(&Location::y, Degrees::Decimals::seven)},
        {"size", size_with_unit},
        {"tags", tag_summary}};
    if (with_distance) {
        columns.insert(columns.begin(), {"metres", [](const RowSource& row) {
                                             return text_value(fmt::format("{:.0f}", row.distance.value_or(0)));
                                         }});
    }
    return columns;
}

bool is_metadata(const Column& column) {
    return std::ranges::contains(std::array{"@version", "@timestamp", "@changeset", "@uid", "@user"}, column.heading);
}

} // namespace osmdex
