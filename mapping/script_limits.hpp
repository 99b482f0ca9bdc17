#pragma once

#include <lauxlib.h>

namespace osmdex {

/// Lua counts a call of its library as one instruction, however long it runs, and cannot stop it. This makes the
/// functions that could run for hours refuse such arguments beforehand.
void limit_library_calls(lua_State* lua);

} // namespace osmdex
