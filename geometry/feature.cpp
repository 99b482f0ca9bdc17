#include "geometry/feature.hpp"

namespace osmdex {

Text& operator<<(Text& out, const Field& field) {
    if (const auto* text = std::get_if<std::string_view>(&field.value)) {
        return out << Quoted{*text};
    }
    return out << std::visit([](auto value) { return fmt::to_string(value); }, field.value);
}

} // namespace osmdex
