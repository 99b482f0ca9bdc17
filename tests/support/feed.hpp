#pragma once

#include "support/http.hpp"
#include "support/process.hpp"

#include <atomic>

namespace osmdex::test {

/// The time that many days after 2020-01-01, as OSM writes it.
std::string day(double number);

/// Gives each line of OPL that has no timestamp this one.
std::string dated(const std::string& opl, const std::string& time);

/// Converts OPL to the format that the path names, and returns the path.
std::string write_osm(const std::string& path, const std::string& opl, const Args& osmium_options = {});

/// A replication feed in a folder of its own, served over HTTP on loopback. It begins as sequence 0, at day 0.
class Mirror {
public:
    Mirror();

    const std::string& url() const { return m_server.url(); }
    std::string folder() const { return m_dir.path("feed"); }
    std::string diff_file(int sequence) const { return stem(sequence) + ".osc.gz"; }
    std::string state_file(int sequence) const { return stem(sequence) + ".state.txt"; }

    /// Writes the next diff and its state, dated `day(sequence)` unless a time is given. Objects with no timestamp
    /// get one just before that.
    int write(const std::string& opl, const std::string& time = "");

    /// Points state.txt at a diff that has been written.
    void announce(int sequence) const;
    void publish(const std::string& opl, const std::string& time = "") { announce(write(opl, time)); }

    /// Writes the next diff as Geofabrik makes it: the difference between two extracts.
    int write_difference(const std::string& before, const std::string& after, const std::string& time = "");

    /// Removes all diffs, and gives the next one this number.
    void restart(int sequence);

    /// A PBF whose header names this feed and a place in it. Objects with no timestamp get one before day 0.
    std::string extract(const std::string& opl, int sequence = 0) const;

    struct Cut {
        std::string base;
        std::string end;
    };

    /// Becomes the feed of a history file between two dates. Needs OSMDEX_TEST_SHARED.
    Cut cut(const std::string& history, const std::string& start, const std::string& end, int days_per_diff) const;

    /// Becomes a copy of another feed's folder.
    void copy(const std::string& other) const;

    /// While it is down it answers 503.
    void set_down(bool down) { m_down = down; }

    /// How many requests had this in their path.
    long requests_for(const std::string& part) const;

private:
    std::string stem(int sequence) const;
    Reply serve(const Request& request) const;

    TempDir m_dir;
    int m_next = 0;
    std::atomic<bool> m_down = false;
    MockServer m_server;
};

} // namespace osmdex::test
