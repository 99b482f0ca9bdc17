#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>

namespace osmdex::test {
namespace {

std::string lower_case(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
    return text;
}

Args child_environment(const Environment& added) {
    Args entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string name = split(*entry, '=').at(0);
        if (!name.starts_with("OSMDEX_") && !name.starts_with("AWS_") && !lower_case(name).ends_with("_proxy") &&
            !added.contains(name)) {
            entries.emplace_back(*entry);
        }
    }
    for (const auto& [name, value] : added) {
        entries.emplace_back(name).append("=").append(value);
    }
    return entries;
}

std::vector<char*> null_terminated(Args& strings) {
    std::vector<char*> pointers(strings.size() + 1);
    std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

testing::AssertionResult unexpected(const Outcome& outcome) {
    return testing::AssertionFailure() << "status " << outcome.status << ", standard error:\n" << outcome.err;
}

} // namespace

Args operator+(Args first, const Args& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Process::Process(Args command, const Environment& environment, const std::string& input) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, m_streams.write("in", input).c_str(), O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, m_streams.write("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, m_streams.write("err", "").c_str(), O_WRONLY, 0);
    // A child that inherited a mock's socket would keep it open.
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

    // Ignored signals are inherited: cpp-httplib ignores SIGPIPE, and a background job SIGINT.
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    Args variables = child_environment(environment);
    const int error = posix_spawnp(&m_pid, command.at(0).c_str(), &files, &attributes, null_terminated(command).data(),
                                   null_terminated(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw std::system_error{error, std::generic_category(), "cannot run " + command.at(0)};
    }
}

Process::~Process() {
    if (m_pid != 0) {
        kill(m_pid, SIGKILL);
        waitpid(m_pid, nullptr, 0);
    }
}

void Process::signal(int number) const {
    ASSERT_NE(m_pid, 0) << "the process has ended";
    kill(m_pid, number);
}

Outcome Process::wait() {
    int status = 0;
    if (m_pid == 0 || waitpid(m_pid, &status, 0) != m_pid) {
        throw std::runtime_error{"no process to wait for"};
    }
    m_pid = 0;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out(), err()};
}

std::string Process::out() const {
    return read_file(m_streams.path("out"));
}

std::string Process::err() const {
    return read_file(m_streams.path("err"));
}

Outcome run_osmdex(const Args& args, const Environment& environment) {
    return Process{Args{OSMDEX_BINARY} + args, environment}.wait();
}

std::string run_tool(const Args& command) {
    const Outcome outcome = Process{command}.wait();
    if (outcome.status != 0) {
        throw std::runtime_error{command.at(0) + " failed: " + outcome.err};
    }
    return outcome.out;
}

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    return true;
}

testing::AssertionResult succeeded(const Outcome& outcome) {
    return outcome.status == 0 ? testing::AssertionSuccess() : unexpected(outcome);
}

testing::AssertionResult failed(const Outcome& outcome, int status, const Args& phrases) {
    if (outcome.status != status) {
        return unexpected(outcome) << "expected status " << status;
    }
    for (const auto& phrase : phrases) {
        if (!lower_case(outcome.err).contains(lower_case(phrase))) {
            return unexpected(outcome) << "expected it to say: " << phrase;
        }
    }
    return testing::AssertionSuccess();
}

testing::AssertionResult failed_in_one_line(const Outcome& outcome, const Args& phrases) {
    if (split(outcome.err).size() != 1) {
        return unexpected(outcome) << "expected one line";
    }
    return failed(outcome, 1, phrases);
}

} // namespace osmdex::test
