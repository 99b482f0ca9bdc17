#pragma once

#include "osm/properties.hpp"
#include "output/columns.hpp"
#include "output/table.hpp"

/// The rows of `export`, `query` and `stats rows`. Any thread may encode a row, and one then writes them in order.
namespace osmdex {

/// Takes output, piece by piece.
using TextSink = std::function<void(std::string_view)>;

enum class RowFormat { table, csv, geojson, geojsonl, geojsonseq, html };

struct RowOptions {
    RowFormat format = RowFormat::table;
    /// If empty, a table and CSV have their default columns, and a feature has all its properties.
    std::vector<Column> columns = {};
    bool with_distance = false;
    Metadata metadata = Metadata::omit; ///< among a feature's properties

    // For a map page.
    std::string title = {};
    std::string colour_key = {};   ///< the tag by whose values it first colours the features
    std::vector<Shape> marks = {}; ///< the points and areas that were asked about

    bool has_geometry() const { return format != RowFormat::table && format != RowFormat::csv; }
    bool has_column(std::string_view heading) const {
        return std::ranges::contains(columns, heading, &Column::heading);
    }
};

/// Writes any number of rows in constant memory. Nothing is written before the first row or `finish`, so a command that
/// fails early prints nothing.
class RowWriter {
public:
    RowWriter(RowOptions options, TextSink sink);

    /// Appends a row in the form that `write` takes. Threads may call it at the same time.
    void encode(const RowSource& row, Text& out) const;
    void write(std::string_view rows);

    /// Both at once, for one thread.
    void add(const RowSource& row);

    /// `truncated` says that a limit left rows out.
    void finish(bool truncated = false);

private:
    bool is_collection() const { return m_options.format == RowFormat::geojson || m_options.format == RowFormat::html; }
    void encode_feature(const RowSource& row, Text& out) const;
    void begin();
    /// On a page, what it writes is data.
    void write_out(std::string_view json) const;
    void write_table_rows(std::string_view rows);

    RowOptions m_options;
    TextSink m_sink;
    bool m_has_begun = false;
    Text m_added;
    std::optional<TableLayout> m_table;
    std::vector<Row> m_table_rows;
};

} // namespace osmdex
