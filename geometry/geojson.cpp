#include "geometry/geojson.hpp"
#include <boost/algorithm/string/case_conv.hpp>

namespace osmdex {
namespace {

using Parts = std::span<const Part>;

/// Indexed by Part::Role, then 0 for a single piece or 1 for several, then TypeNames.
constexpr std::array<std::array<std::array<std::string_view, 2>, 2>, 3> type_names{
    {{{{"Point", "point"}, {"MultiPoint", "multipoint"}}},
     {{{"LineString", "linestring"}, {"MultiLineString", "multilinestring"}}},
     {{{"Polygon", "polygon"}, {"MultiPolygon", "multipolygon"}}}}};

/// The first point, line or polygon of `parts`.
Parts first_piece(Parts parts) {
    size_t count = 1;
    while (count < parts.size() && parts[count].role == Part::hole) {
        ++count;
    }
    return parts.first(count);
}

std::string_view type_name(Parts parts, TypeNames names) {
    return type_names[parts[0].role][first_piece(parts).size() < parts.size() ? 1 : 0][static_cast<size_t>(names)];
}

void write_path(Points path, Text& out) {
    out << '[' << path[0];
    for (const Location point : path.subspan(1)) {
        out << ',' << point;
    }
    out << ']';
}

void write_coordinates(const Shape& shape, Parts piece, Text& out) {
    if (piece[0].role == Part::point) {
        out << shape.points[piece[0].begin];
    } else if (piece[0].role == Part::line) {
        write_path(shape.points_of(piece[0]), out);
    } else {
        out << '[';
        for (Separator comma; const Part& ring : piece) {
            write_path(shape.points_of(ring), out << comma);
        }
        out << ']';
    }
}

template <typename Write>
void write_pieces(Parts parts, Text& out, Write write) {
    out << '[';
    for (Separator comma; !parts.empty();) {
        const Parts piece = first_piece(parts);
        out << comma;
        write(piece);
        parts = parts.subspan(piece.size());
    }
    out << ']';
}

/// Writes pieces of one type.
void write_uniform(const Shape& shape, Parts parts, TypeNames names, Text& out) {
    out << R"({"type":")" << type_name(parts, names) << R"(","coordinates":)";
    if (first_piece(parts).size() == parts.size()) {
        write_coordinates(shape, parts, out);
    } else {
        write_pieces(parts, out, [&](Parts piece) { write_coordinates(shape, piece, out); });
    }
    out << '}';
}

/// Writes pieces of one type.
void write_uniform_wkt(const Shape& shape, Parts parts, Text& out) {
    out << boost::to_upper_copy(std::string(type_name(parts, TypeNames::geojson))) << ' ';
    const bool is_multiple = first_piece(parts).size() < parts.size();
    out << (is_multiple ? "(" : "");
    for (Separator between_pieces; !parts.empty(); parts = parts.subspan(first_piece(parts).size())) {
        out << between_pieces << (parts[0].is_ring() ? "(" : "");
        for (Separator between_rings; const Part& part : first_piece(parts)) {
            out << between_rings << '(';
            for (Separator comma; const Location point : shape.points_of(part)) {
                out << comma << Degrees{point.x} << ' ' << Degrees{point.y};
            }
            out << ')';
        }
        out << (parts[0].is_ring() ? ")" : "");
    }
    out << (is_multiple ? ")" : "");
}

} // namespace

Text& operator<<(Text& out, Location location) {
    char* next = out.extend(2 * Degrees::longest + 3);
    *next = '[';
    next = write_degrees(next + 1, {location.x});
    *next = ',';
    next = write_degrees(next + 1, {location.y});
    *next = ']';
    out.end_at(next + 1);
    return out;
}

void write_geometry(const Shape& shape, TypeNames names, Text& out) {
    if (shape.empty()) {
        out << "null";
    } else if (shape.is_collection()) {
        out << R"({"type":")" << (names == TypeNames::geojson ? "GeometryCollection" : "geometrycollection")
            << R"(","geometries":)";
        write_pieces(shape.parts, out, [&](Parts piece) { write_uniform(shape, piece, names, out); });
        out << '}';
    } else {
        write_uniform(shape, shape.parts, names, out);
    }
}

std::string as_wkt(const Shape& shape) {
    Text out;
    if (!shape.empty() && shape.is_collection()) {
        out << "GEOMETRYCOLLECTION (";
        Separator comma;
        for (Parts parts = shape.parts; !parts.empty(); parts = parts.subspan(first_piece(parts).size())) {
            write_uniform_wkt(shape, first_piece(parts), out << comma);
        }
        out << ')';
    } else if (!shape.empty()) {
        write_uniform_wkt(shape, shape.parts, out);
    }
    return out.str();
}

} // namespace osmdex
