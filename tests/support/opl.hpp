#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

namespace osmdex::test {

using LonLat = std::array<double, 2>;
using Path = std::vector<LonLat>;

/// A hundred untagged nodes at whole degrees: n1XY lies at longitude X and latitude Y.
std::string lattice_nodes();

/// Nodes 1 to `count`, each tagged ref=ID.
std::string numbered_nodes(int count);

/// Escapes a key or value.
std::string opl_escaped(const std::string& text);

/// Makes OPL from coordinates. Equal coordinates share a node; ways and relations count from 1.
class OplBuilder {
public:
    /// Both return the name of the document, like "way/1".
    std::string add_way(const Path& path, const std::string& tags = "");
    std::string add_relation(const std::vector<Path>& ways, const std::string& tags);

    std::string str() const { return m_nodes + m_ways + m_relations; }

private:
    std::map<LonLat, std::size_t> m_node_ids;
    int m_way_count = 0;
    int m_relation_count = 0;
    std::string m_nodes;
    std::string m_ways;
    std::string m_relations;
};

/// A closed, counter-clockwise ring.
Path box_ring(double west, double south, double east, double north);

} // namespace osmdex::test
