#include "base/stop.hpp"

#include <atomic>
#include <csignal>
#include <thread>

namespace osmdex {
namespace {

std::atomic<bool> stop_signalled = false;

} // namespace

void stop_on_signals() {
    struct sigaction action {};
    action.sa_handler = [](int) { stop_signalled = true; };
    action.sa_flags = SA_RESETHAND;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) { // unless under nohup
        sigaction(SIGHUP, &action, nullptr);
    }
    std::signal(SIGXFSZ, SIG_IGN); // a write past the limit then fails with a message
}

void request_stop() {
    stop_signalled = true;
}

bool stop_requested() {
    return stop_signalled;
}

void throw_if_stopped() {
    if (stop_signalled) {
        throw Interrupted();
    }
}

void pause_for(Duration duration) {
    constexpr Duration step(50);
    for (; duration.count() > 0; duration -= step) {
        throw_if_stopped();
        std::this_thread::sleep_for(std::min(duration, step));
    }
    throw_if_stopped();
}

} // namespace osmdex
