#include "places/lines.hpp"

#include "base/digest.hpp"
#include <charconv>

namespace osmdex {
namespace {

constexpr int32_t line_cell_mask = (1 << 20) - 1; // about 12 km

} // namespace

LineId LineId::of(const Place& piece, const Landmark* town, const Landmark* municipality) {
    LineId line{.name = piece.line_name, .within = {}, .cell = {}};
    if (const Landmark* around = town != nullptr ? town : municipality) {
        line.within = around->object;
    } else {
        line.cell = {piece.points[0].x & ~line_cell_mask, piece.points[0].y & ~line_cell_mask};
    }
    const auto id_of = [](const Landmark* landmark) { return landmark != nullptr ? to_string(landmark->object) : ""; };
    const std::string digest =
        sha256_hex(fmt::format("{} {} {} {} {} {} {}:{}{}", id_of(town), id_of(municipality), line.cell.x, line.cell.y,
                               piece.key, name_of(piece.layer), line.name.size(), line.name, shown_name(piece.names)));
    uint64_t bits = 0;
    std::from_chars(digest.data(), digest.data() + 16, bits, 16);
    line.hash = static_cast<int64_t>(bits >> 1U);
    return line;
}

Box LineId::cell_box() const {
    return {{std::max(cell.x, -Location::max_x), std::max(cell.y, -Location::max_y)},
            {std::min(cell.x | line_cell_mask, Location::max_x), std::min(cell.y | line_cell_mask, Location::max_y)}};
}

Place join_pieces(std::vector<Place> pieces) {
    constexpr size_t most_points = 500;
    constexpr size_t most_names_around = 100;
    std::ranges::sort(pieces, {}, [](const Place& piece) { return std::pair(-piece.length, piece.object); });
    Place line = pieces[0];
    for (const Place& piece : std::span(pieces).subspan(1)) {
        line.importance = std::max(line.importance, piece.importance);
        add_names(line.names, piece.names);
        line.extent.extend(piece.extent);
        if (line.points.size() < most_points) {
            line.points.append_range(piece.points);
        }
        const auto add = [&](std::string_view name) {
            if (!name.empty() && line.also_in.size() < most_names_around &&
                !std::ranges::contains(line.also_in, name)) {
                line.also_in.emplace_back(name);
            }
        };
        std::ranges::for_each(piece.also_in, add);
        add(piece.postcode != line.postcode ? piece.postcode : "");
        for (const auto& [layer, names] : piece.address) {
            add(line.address.contains(layer) && line.address.at(layer) == names ? "" : shown_name(names));
        }
    }
    line.line_name.clear();
    line.length = 0;
    return line;
}

} // namespace osmdex
