#pragma once

#include "geometry/feature.hpp"
#include "geometry/quantities.hpp"

#include <functional>

namespace osmdex {

/// What a row is made from: a hit, a document, a snapshot or a contribution.
struct RowSource {
    const Object& object;
    const Shape& shape;
    /// The shape that the centroid and the measures are of.
    const Measured& measured;
    Location centroid = {}; ///< unknown if it is yet to be worked out
    std::optional<double> distance = {};
    std::span<const Field> fields = {};
    std::span<const Field> own = {}; ///< further properties, whose names begin with `@`
};

/// One row's value in one column.
struct Value {
    enum Form { none, text, literal, json }; ///< a literal is a number, `true` or `false`

    Form form = none;
    std::string content = {};
};

struct Column {
    std::string heading;
    std::function<Value(const RowSource&)> value_in;
};

/// The columns that the user names between commas. `own_names` are those that the rows have in `RowSource::own`. Throws
/// UsageError.
std::vector<Column> parse_columns(std::string_view list, std::span<const std::string> own_names = {});

/// What CSV has unless the user names columns.
std::vector<Column> default_csv_columns(bool with_distance);
/// The main facts, shortened for a terminal.
std::vector<Column> default_table_columns(bool with_distance);

/// Whether the column is one of the version, its time and its author.
bool is_metadata(const Column& column);

} // namespace osmdex
