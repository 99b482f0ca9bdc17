#pragma once

#include "support/files.hpp"

#include <sys/types.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace osmdex::test {

using Args = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

Args operator+(Args first, const Args& second);

struct Outcome {
    int status = 0; ///< 128 + the signal if one ended the process, as in a shell.
    std::string out;
    std::string err;
};

/// A child process, killed if it outlives this object. It inherits no OSMDEX_*, AWS_* or proxy
/// variable, so a developer's own settings cannot point a test at their cluster.
class Process {
public:
    explicit Process(Args command, const Environment& environment = {}, const std::string& input = "");
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    void signal(int number) const;
    Outcome wait();

    /// What it has written so far.
    std::string out() const;
    std::string err() const;

private:
    TempDir m_streams;
    pid_t m_pid = 0;
};

Outcome run_osmdex(const Args& args, const Environment& environment = {});

/// Runs another program and returns its output; throws if it fails.
std::string run_tool(const Args& command);

/// Polls until the condition holds. The limit of a minute only ends a test that has already failed.
bool eventually(const std::function<bool()>& condition);

testing::AssertionResult succeeded(const Outcome& outcome);

/// Checks the status, and that standard error has each of the phrases, in any case.
testing::AssertionResult failed(const Outcome& outcome, int status, const Args& phrases);

/// Status 1, and a single line on standard error that has each of the phrases.
testing::AssertionResult failed_in_one_line(const Outcome& outcome, const Args& phrases);

} // namespace osmdex::test
