#include "support/opl.hpp"

#include <fmt/format.h>

namespace osmdex::test {

std::string lattice_nodes() {
    std::string opl;
    for (int i = 0; i < 100; ++i) {
        opl += fmt::format("n{} x{} y{}\n", 100 + i, i / 10, i % 10);
    }
    return opl;
}

std::string numbered_nodes(int count) {
    std::string opl;
    for (int id = 1; id <= count; ++id) {
        opl += fmt::format("n{0} Tref={0} x{1:.4f} y50\n", id, id * 1e-4);
    }
    return opl;
}

std::string opl_escaped(const std::string& text) {
    std::string escaped;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        const bool special = byte <= ' ' || c == ',' || c == '=' || c == '%' || c == '@';
        escaped += special ? fmt::format("%{:x}%", byte) : std::string{c};
    }
    return escaped;
}

std::string OplBuilder::add_way(const Path& path, const std::string& tags) {
    std::vector<std::string> refs;
    for (const LonLat& point : path) {
        const auto [node, is_new] = m_node_ids.emplace(point, m_node_ids.size() + 1);
        if (is_new) {
            m_nodes += fmt::format("n{} x{:.7f} y{:.7f}\n", node->second, point[0], point[1]);
        }
        refs.push_back(fmt::format("n{}", node->second));
    }
    m_ways += fmt::format("w{} T{} N{}\n", ++m_way_count, tags, fmt::join(refs, ","));
    return fmt::format("way/{}", m_way_count);
}

std::string OplBuilder::add_relation(const std::vector<Path>& ways, const std::string& tags) {
    std::vector<std::string> members;
    for (const Path& path : ways) {
        add_way(path);
        members.push_back(fmt::format("w{}@", m_way_count));
    }
    m_relations += fmt::format("r{} T{} M{}\n", ++m_relation_count, tags, fmt::join(members, ","));
    return fmt::format("relation/{}", m_relation_count);
}

Path box_ring(double west, double south, double east, double north) {
    return {{west, south}, {east, south}, {east, north}, {west, north}, {west, south}};
}

} // namespace osmdex::test
