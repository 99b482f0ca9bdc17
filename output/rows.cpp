#include "output/rows.hpp"

#include "base/strings.hpp"
#include "base/varint.hpp"
#include "geometry/geojson.hpp"
#include "output/credit.hpp"
#include "output/csv.hpp"
#include "output/page.hpp"

#include <ranges>

namespace osmdex {
namespace {

bool is_negative_number(std::string_view text) {
    return text.size() > 1 && text[0] == '-' && text.find_first_not_of("0123456789.", 1) == std::string_view::npos &&
           parse_number<double>(text);
}

void write_csv_cell(const Value& value, bool may_be_number, Text& out) {
    if (value.form == Value::json) {
        out << JsonCell{value.content};
    } else if (value.form == Value::literal || (may_be_number && is_negative_number(value.content))) {
        out << value.content; // no spreadsheet runs it, and an apostrophe would make it text for all other programs
    } else {
        out << Cell{value.content};
    }
}

void write_chosen_properties(const RowSource& row, std::span<const Column> columns, Text& out) {
    for (Separator comma; const Column& column : columns) {
        const Value value = column.value_in(row);
        out << comma << Quoted{column.heading} << ':';
        if (value.form == Value::text) {
            out << Quoted{value.content};
        } else {
            out << (value.form == Value::none ? std::string_view("null") : value.content);
        }
    }
}

/// The tags, and osmdex's own properties with an `@` before their names.
void write_all_properties(const RowSource& row, Metadata metadata, Text& out) {
    const Object& object = row.object;
    out << R"("@type":")" << name_of(object.type) << R"(","@id":)" << object.id << ',';
    if (row.distance) {
        out << R"("@distance":)" << Rounded{*row.distance} << ',';
    }
    for (const Field& property : row.own) {
        out << Quoted{property.name} << ':' << property << ',';
    }
    if (row.shape.issue != Issue::none) {
        out << R"("@shapeIssue":")" << name_of(row.shape.issue) << R"(",)";
    }
    if (metadata == Metadata::include) {
        write_metadata(object, "@", out);
    }
    for (const Field& field : row.fields) {
        out << R"("fields.)" << field.name << "\":" << field << ',';
    }
    out.truncate(out.size() - 1);
    // Tags that cannot be properties: a repeated key, or one that could pass for osmdex's own.
    std::vector<Tag> others;
    const RepeatedKeys repeated(object.tags);
    for (size_t i = 0; i < object.tags.size(); ++i) {
        const Tag& tag = object.tags[i];
        if (repeated.at(i) || tag.key.starts_with('@') || (!row.fields.empty() && field_named_by(tag.key))) {
            others.push_back(tag);
        } else {
            out << ',' << Quoted{tag.key} << ':' << Quoted{tag.value};
        }
    }
    write_tag_list("@otherTags", others, out);
}

} // namespace

RowWriter::RowWriter(RowOptions options, TextSink sink) : m_options(std::move(options)), m_sink(std::move(sink)) {
    std::vector<Column>& columns = m_options.columns;
    if (columns.empty() && !m_options.has_geometry()) {
        columns =
            (m_options.format == RowFormat::csv ? default_csv_columns : default_table_columns)(m_options.with_distance);
    }
    if (m_options.format == RowFormat::table) {
        m_table.emplace(Row(std::from_range, columns | std::views::transform(&Column::heading)));
    }
}

void RowWriter::encode_feature(const RowSource& row, Text& out) const {
    out << R"({"type":"Feature","id":")" << name_of(row.object.type) << '/' << row.object.id << R"(","geometry":)";
    write_geometry(row.shape, TypeNames::geojson, out);
    out << R"(,"properties":{)";
    if (m_options.columns.empty()) {
        write_all_properties(row, m_options.metadata, out);
    } else {
        write_chosen_properties(row, m_options.columns, out);
    }
    out << "}}";
}

void RowWriter::encode(const RowSource& row, Text& out) const {
    if (m_options.format == RowFormat::table) {
        for (const Column& column : m_options.columns) {
            VarintWriter(out).string(column.value_in(row).content);
        }
    } else if (m_options.format == RowFormat::csv) {
        const size_t start = out.size();
        for (Separator comma; const Column& column : m_options.columns) {
            write_csv_cell(column.value_in(row), column.heading != "name", out << comma);
        }
        out << (out.size() == start ? "\"\"\n" : "\n"); // readers pass over an empty line
    } else if (is_collection()) {
        // A thread cannot know whether its feature is the first, so each gets a comma, and `write` drops the first.
        encode_feature(row, out << ",\n");
    } else {
        encode_feature(row, out << (m_options.format == RowFormat::geojsonseq ? "\x1e" : ""));
        out << '\n';
    }
}

void RowWriter::add(const RowSource& row) {
    constexpr size_t bytes_per_write = 65536;
    encode(row, m_added);
    if (m_added.size() > bytes_per_write) {
        write(m_added.view());
        m_added.clear();
    }
}

void RowWriter::write_out(std::string_view json) const {
    m_options.format == RowFormat::html ? m_sink(as_page_data(json)) : m_sink(json);
}

void RowWriter::begin() {
    m_has_begun = true;
    Text start;
    if (m_options.format == RowFormat::csv) {
        for (Separator comma; const Column& column : m_options.columns) {
            // A heading with an @ is one of osmdex's own names, and no text of the user's.
            column.heading.starts_with('@') ? start << comma << column.heading : start << comma << Cell{column.heading};
        }
        m_sink((start << '\n').view());
    } else if (is_collection()) {
        start << R"({"type":"FeatureCollection",)" << credit_member() << ',';
        if (m_options.format == RowFormat::html) {
            m_sink(page_start(m_options.title));
            start << R"("colourKey":)" << Quoted{m_options.colour_key} << R"(,"marks":[)";
            for (Separator comma; const Shape& mark : m_options.marks) {
                write_geometry(mark, TypeNames::geojson, start << comma);
            }
            start << "],";
        }
        write_out((start << R"("features":[)").view());
    }
}

void RowWriter::write_table_rows(std::string_view rows) {
    constexpr size_t rows_at_once = 2000; // the columns are as wide as those need
    for (VarintReader in(rows); !in.at_end();) {
        for (std::string& cell : m_table_rows.emplace_back(m_options.columns.size())) {
            cell = in.string();
        }
        if (m_table_rows.size() == rows_at_once) {
            m_sink(m_table->format(std::exchange(m_table_rows, {})));
        }
    }
}

void RowWriter::write(std::string_view rows) {
    if (rows.empty()) {
        return;
    }
    if (!m_has_begun) {
        begin();
        rows.remove_prefix(is_collection() ? 1 : 0);
    }
    m_table ? write_table_rows(rows) : write_out(rows);
}

void RowWriter::finish(bool truncated) {
    write(m_added.view());
    if (!m_has_begun) {
        begin();
    }
    if (m_table) {
        m_sink(m_table->format(std::move(m_table_rows)));
    } else if (is_collection()) {
        m_sink(truncated ? "\n],\"truncated\":true}\n" : "\n]}\n");
    }
    if (m_options.format == RowFormat::html) {
        m_sink(hits_page_end());
    }
}

} // namespace osmdex
