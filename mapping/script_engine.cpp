#include "mapping/script_engine.hpp"

#include "base/log.hpp"
#include "base/units.hpp"

#include "mapping/script_limits.hpp"
#include <algorithm>
#include <cstring>
#include <lualib.h>
#include <vector>

namespace osmdex {
namespace {

/// A table's key, in a form that sorts the same way on every run.
struct SortedKey {
    SortedKey(lua_State* lua, int index) : type(lua_type(lua, index)) {
        if (type == LUA_TSTRING) {
            size_t size = 0;
            const char* start = lua_tolstring(lua, index, &size);
            text = {start, size};
        } else if (type == LUA_TNUMBER || type == LUA_TBOOLEAN) {
            number = type == LUA_TNUMBER ? lua_tonumber(lua, index) : lua_toboolean(lua, index);
        } else if (type != LUA_TNIL) {
            address = lua_topointer(lua, index); // memory is handed out in order
        }
    }

    auto operator<=>(const SortedKey&) const = default;

    int type;
    double number = 0;
    std::string_view text;
    const void* address = nullptr;
};

/// Gives the next pair of the table in upvalue 1, by the list of keys in upvalue 2 and the count in upvalue 3.
int next_sorted_pair(lua_State* lua) {
    for (lua_Integer place = lua_tointeger(lua, lua_upvalueindex(3)) + 1;
         lua_rawgeti(lua, lua_upvalueindex(2), place) != LUA_TNIL; ++place) {
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(1)) != LUA_TNIL) {
            lua_pushinteger(lua, place);
            lua_replace(lua, lua_upvalueindex(3));
            return 2;
        }
        lua_pop(lua, 2); // it was removed on the way
    }
    return 1;
}

// Lua's own order of keys differs from run to run. A script that takes the first tag that fits would then give an
// update other documents than it gave the import.
int sorted_pairs(lua_State* lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    lua_newtable(lua);
    std::vector<std::pair<SortedKey, lua_Integer>> keys;
    for (lua_pushnil(lua); lua_next(lua, 1) != 0;) {
        lua_pop(lua, 1);
        keys.emplace_back(SortedKey(lua, -1), std::ssize(keys) + 1);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, 2, std::ssize(keys));
    }
    std::ranges::sort(keys);
    lua_createtable(lua, static_cast<int>(keys.size()), 0);
    for (lua_Integer place = 0; const auto& [key, unsorted_place] : keys) {
        lua_rawgeti(lua, 2, unsorted_place);
        lua_rawseti(lua, 3, ++place);
    }
    lua_remove(lua, 2);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_sorted_pair, 3);
    return 1;
}

int sorted_next(lua_State* lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 2);
    const SortedKey after(lua, 2);
    lua_settop(lua, 4); // for the lowest later key, and its value
    for (lua_pushnil(lua); lua_next(lua, 1) != 0; lua_pop(lua, 1)) {
        if (const SortedKey key(lua, 5); key > after && (lua_isnil(lua, 3) || key < SortedKey(lua, 3))) {
            lua_copy(lua, 5, 3);
            lua_copy(lua, 6, 4);
        }
    }
    return 2;
}

int print_to_log(lua_State* lua) {
    std::string line;
    for (int i = 1, count = lua_gettop(lua); i <= count; ++i) {
        line.append(i > 1 ? " " : "").append(luaL_tolstring(lua, i, nullptr));
        lua_pop(lua, 1);
    }
    log::info("{}", line);
    return 0;
}

void open_safe_libraries(lua_State* lua) {
    for (const auto& [name, open] : {std::pair<const char*, lua_CFunction>{LUA_GNAME, luaopen_base},
                                     {LUA_STRLIBNAME, luaopen_string},
                                     {LUA_TABLIBNAME, luaopen_table},
                                     {LUA_MATHLIBNAME, luaopen_math},
                                     {LUA_UTF8LIBNAME, luaopen_utf8}}) {
        luaL_requiref(lua, name, open, 1);
    }
    // The handler of xpcall would run without the limit on instructions.
    for (const char* name : {"collectgarbage", "dofile", "load", "loadfile", "warn", "xpcall"}) {
        lua_pushnil(lua);
        lua_setglobal(lua, name);
    }
    lua_getglobal(lua, LUA_MATHLIBNAME);
    for (const char* name : {"random", "randomseed"}) {
        lua_pushnil(lua);
        lua_setfield(lua, -2, name);
    }
    limit_library_calls(lua);
    lua_register(lua, "pairs", sorted_pairs);
    lua_register(lua, "next", sorted_next);
    lua_register(lua, "print", print_to_log);
    lua_settop(lua, 0);
}

/// As `poi.lua:12: `, for the innermost function that is in the script.
std::string position_in_script(lua_State* lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame) != 0; ++level) {
        if (lua_getinfo(lua, "Sl", &frame) != 0 && frame.currentline > 0) {
            return fmt::format("{}:{}: ", frame.short_src, frame.currentline);
        }
    }
    return "";
}

ScriptEngine& engine_of(lua_State* lua) {
    void* engine = nullptr;
    lua_getallocf(lua, &engine);
    return *static_cast<ScriptEngine*>(engine);
}

} // namespace

ScriptEngine::ScriptEngine(const std::string& name, const std::string& text, const Step& prepare)
    : m_name(name), m_lua(lua_newstate(allocate, this)) {
    lua_gc(m_lua, LUA_GCSTOP);
    run([&](lua_State* lua) {
        open_safe_libraries(lua);
        prepare(lua);
        if (luaL_loadbufferx(lua, text.data(), text.size(), ("@" + name).c_str(), "t") != LUA_OK) {
            lua_error(lua);
        }
        lua_call(lua, 0, 0);
    });
    m_loaded.assign(m_memory.get(), m_used);
}

void ScriptEngine::call(const Step& step) {
    m_used = m_loaded.copy(m_memory.get(), m_loaded.size());
    run(step);
}

// Nothing is freed, as all is forgotten after the call. Only the last block can change its size in place.
void* ScriptEngine::allocate(void* engine, void* block, size_t old_size, size_t new_size) {
    auto& self = *static_cast<ScriptEngine*>(engine);
    const auto aligned = [](size_t size) { return (size + 7) & ~size_t{7}; };
    old_size = block != nullptr ? old_size : 0;
    const bool is_last =
        block != nullptr && static_cast<char*>(block) + aligned(old_size) == self.m_memory.get() + self.m_used;
    if (new_size <= old_size && !is_last) {
        return new_size == 0 ? nullptr : block;
    }
    const size_t start = self.m_used - (is_last ? aligned(old_size) : 0);
    if (new_size > most_bytes - start) {

        return nullptr;
    }
    self.m_used = start + aligned(new_size);
    if (!is_last && old_size > 0) {
        std::memcpy(self.m_memory.get() + start, block, old_size);
    }
    return new_size == 0 ? nullptr : self.m_memory.get() + start;
}

void ScriptEngine::stop_at_limit(lua_State* lua, lua_Debug* /*where*/) {
    lua_sethook(lua, stop_at_limit, LUA_MASKCOUNT, 1); // so that pcall cannot carry on
    lua_pushfstring(lua, "it takes over the limit of %d instructions", most_instructions);
    lua_error(lua);
}

int ScriptEngine::add_position(lua_State* lua) {
    const std::string message = luaL_tolstring(lua, 1, nullptr);
    const std::string position = position_in_script(lua);
    const std::string file = position.substr(0, position.find(':') + 1);
    lua_pushstring(lua, (message.starts_with(file) ? message : position + message).c_str());
    return 1;
}

int ScriptEngine::run_step(lua_State* lua) {
    ScriptEngine& self = engine_of(lua);
    try {
        (*self.m_step)(lua);
    } catch (const std::exception&) {
        self.m_failure = std::current_exception();
    } catch (...) {
        // One of Lua's own errors. Where it arose can be read only now, as Lua calls no handler for a lack of memory.
        self.m_last_position = position_in_script(lua);
        throw;
    }
    return 0;
}

void ScriptEngine::run(const Step& step) {
    m_step = &step;
    lua_sethook(m_lua, stop_at_limit, LUA_MASKCOUNT, most_instructions);
    lua_pushcfunction(m_lua, add_position);
    lua_pushcfunction(m_lua, run_step);
    const int status = lua_pcall(m_lua, 0, 0, 1);
    if (m_failure) {
        std::rethrow_exception(std::exchange(m_failure, nullptr));
    }
    if (status == LUA_ERRMEM) {
        fail<ScriptError>("{}it takes over the limit of {} of memory",
                          m_last_position.empty() ? m_name + ": " : m_last_position, format_size(most_bytes));
    }
    if (status != LUA_OK) {
        const char* message = lua_tostring(m_lua, -1);
        fail<ScriptError>("{:.1000}", message != nullptr ? message : m_name + " failed");
    }
    lua_settop(m_lua, 0);
}

} // namespace osmdex
