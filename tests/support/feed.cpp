#include "support/feed.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>

namespace osmdex::test {

std::string day(double number) {
    constexpr std::time_t start = 1'577'836'800;
    return fmt::format("{:%FT%TZ}", fmt::gmtime(start + std::lround(number * 86'400)));
}

std::string dated(const std::string& opl, const std::string& time) {
    std::string result;
    for (const auto& line : split(opl)) {
        if (!line.empty()) {
            result.append(line).append(!line.contains(" t") ? " t" + time : "").append("\n");
        }
    }
    return result;
}

std::string write_osm(const std::string& path, const std::string& opl, const Args& osmium_options) {
    const TempDir dir;
    run_tool(Args{"osmium", "cat", dir.write("in.opl", opl), "--overwrite", "-o", path} + osmium_options);
    return path;
}

Mirror::Mirror() : m_server{[this](const Request& request) { return serve(request); }} {
    publish("");
}

int Mirror::write(const std::string& opl, const std::string& time) {
    const int sequence = m_next++;
    std::filesystem::create_directories(std::filesystem::path{stem(sequence)}.parent_path());
    write_osm(diff_file(sequence), dated(opl, time.empty() ? day(sequence - 0.01) : time));
    const Args parts = split(time.empty() ? day(sequence) : time, ':');
    m_dir.write(state_file(sequence),
                fmt::format("#a test feed\nsequenceNumber={}\ntimestamp={}\n", sequence, fmt::join(parts, "\\:")));
    return sequence;
}

int Mirror::write_difference(const std::string& before, const std::string& after, const std::string& time) {
    const int sequence = write("", time);
    run_tool({"osmium", "derive-changes", before, after, "--overwrite", "-o", diff_file(sequence)});
    return sequence;
}

void Mirror::restart(int sequence) {
    std::filesystem::remove_all(folder());
    m_next = sequence;
}

void Mirror::announce(int sequence) const {
    // Renamed into place, as a follower may be reading.
    std::filesystem::rename(m_dir.write("state.new", read_file(state_file(sequence))), folder() + "/state.txt");
}

std::string Mirror::extract(const std::string& opl, int sequence) const {
    const std::string header = "--output-header=osmosis_replication_";
    return write_osm(m_dir.path("extract.osm.pbf"), dated(opl, day(-1)),
                     {header + "base_url=" + url(), header + "sequence_number=" + std::to_string(sequence),
                      header + "timestamp=" + day(sequence)});
}

Mirror::Cut Mirror::cut(const std::string& history, const std::string& start, const std::string& end,
                        int days_per_diff) const {
    run_tool({"python3", environment_variable("OSMDEX_TEST_SHARED") + "/tools/cut-history", history, start, end,
              m_dir.path(), "--days", std::to_string(days_per_diff)});
    return {m_dir.path("base.osm.pbf"), m_dir.path("end.osm.pbf")};
}

void Mirror::copy(const std::string& other) const {
    // File by file, because a copy would inherit read-only permissions.
    std::filesystem::remove_all(folder());
    for (const auto& entry : std::filesystem::recursive_directory_iterator{other}) {
        if (entry.is_regular_file()) {
            const auto target = folder() / entry.path().lexically_relative(other);
            std::filesystem::create_directories(target.parent_path());
            m_dir.write(target.string(), read_file(entry.path()));
        }
    }
}

long Mirror::requests_for(const std::string& part) const {
    return std::ranges::count_if(m_server.requests(),
                                 [&](const Request& request) { return request.target.contains(part); });
}

std::string Mirror::stem(int sequence) const {
    return fmt::format("{}/{:03}/{:03}/{:03}", folder(), sequence / 1'000'000, sequence / 1000 % 1000, sequence % 1000);
}

Reply Mirror::serve(const Request& request) const {
    if (m_down) {
        return {503, "down"};
    }
    const std::string file = folder() + request.target;
    return std::filesystem::is_regular_file(file) ? Reply{200, read_file(file)} : Reply{404, "not found"};
}

} // namespace osmdex::test
