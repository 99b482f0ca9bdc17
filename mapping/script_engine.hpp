#pragma once

#include "mapping/script.hpp"

#include <lauxlib.h>

namespace osmdex {

/// A Lua state that can reach nothing outside itself, and forgets all that a call did. All its memory is one stretch,
/// which is copied once the script has loaded, and copied back before each call. Each thread uses its own.
class ScriptEngine {
public:
    static constexpr int most_instructions = 10'000'000;
    static constexpr size_t most_bytes = size_t{16} << 20U;

    using Step = std::function<void(lua_State*)>;

    /// Runs `prepare`, and then the script's text. `name` is that of its file. Throws ScriptError.
    ScriptEngine(const std::string& name, const std::string& text, const Step& prepare);

    /// Runs `step` on the state as it was after loading. What it leaves in the state holds until the next call. Throws
    /// ScriptError, which names the script's line where there is one.
    void call(const Step& step);

private:
    static void* allocate(void* engine, void* block, size_t old_size, size_t new_size);
    static int run_step(lua_State* lua);
    static int add_position(lua_State* lua);
    static void stop_at_limit(lua_State* lua, lua_Debug* where);
    void run(const Step& step);

    std::string m_name;
    std::unique_ptr<char[]> m_memory = std::make_unique_for_overwrite<char[]>(most_bytes);
    size_t m_used = 0;
    std::string m_loaded; ///< the memory as it was after loading
    const Step* m_step = nullptr;
    std::exception_ptr m_failure;
    std::string m_last_position; ///< of the last error
    lua_State* m_lua = nullptr;
};

} // namespace osmdex
