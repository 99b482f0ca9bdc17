#include "base/stop.hpp"

#include "base/context.hpp"

#include <csignal>
#include <thread>

namespace osmdex {

void stop_on_signals() {
    Context::process_default(); // made now, as a handler may not allocate
    struct sigaction action{};
    action.sa_handler = [](int) { Context::process_default().cancel(); };
    action.sa_flags = SA_RESETHAND;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) { // unless under nohup
        sigaction(SIGHUP, &action, nullptr);
    }
    std::signal(SIGXFSZ, SIG_IGN); // a write past the limit then fails with a message
}

bool stop_requested() {
    return Context::current().is_cancelled();
}

void throw_if_stopped() {
    if (stop_requested()) {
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
