#pragma once

#include "base/context.hpp"
#include "mapping/all_documents.hpp"

#include <thread>

namespace osmdex {

/// Shows the current job's progress while it lives: as a bar on a terminal, and otherwise as a log line every ten
/// seconds.
class ProgressDisplay {
public:
    ProgressDisplay();

    /// Takes the bar off the screen for good.
    void close() { m_thread = {}; }

    std::string elapsed() const;

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
    std::jthread m_thread;
};

/// Prints what became of each type of object. `verb` heads the column of those that came through.
void print_summary(const PerType<Tally>& tallies, const std::string& verb);

} // namespace osmdex
