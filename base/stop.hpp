#pragma once

#include "base/error.hpp"
#include "base/units.hpp"

namespace osmdex {

/// Unwinds work that was asked to stop.
class Interrupted : public Error {
public:
    Interrupted() : Error("interrupted") {}
};

/// Makes SIGINT, SIGTERM and SIGHUP cancel all jobs. A second one ends the process at once.
void stop_on_signals();

/// Whether the current context is cancelled.
bool stop_requested();

void throw_if_stopped();

/// Sleeps, but throws Interrupted soon after a stop is asked for.
void pause_for(Duration duration);

} // namespace osmdex
