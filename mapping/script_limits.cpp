#include "mapping/script_limits.hpp"

#include "mapping/script_engine.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <lualib.h>

namespace osmdex {
namespace {

// Each of the wrappers below has Lua's own function as its first upvalue, and Lua's `string.find` as its second.

int call_original(lua_State* lua) {
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

/// Where the item of a pattern that begins at `start` ends, without its quantifier.
size_t end_of_item(std::string_view pattern, size_t start) {
    size_t end = start + (pattern[start] == '%' ? 2 : 1);
    if (pattern[start] == '[') {
        end += pattern.substr(end).starts_with('^') ? 1 : 0;
        for (const size_t first = end; end < pattern.size() && (end == first || pattern[end] != ']');) {
            end += pattern[end] == '%' ? 2 : 1;
        }
        ++end;
    }
    return std::min(end, pattern.size());
}

/// How one item of a pattern fits a text.
struct ItemFit {
    double places = 0;
    double longest_run = 0;
};

ItemFit fit_of(lua_State* lua, std::string_view item, std::string_view text) {
    const bool is_one_character =
        item.size() != 2 || item[0] != '%' || !std::string_view("bf123456789").contains(item[1]);
    const std::string pattern = "^" + std::string(is_one_character && item != "$" ? item : ".");
    std::array<std::optional<bool>, 256> matches;
    ItemFit fit;
    for (double run = 0; const char character : text) {
        std::optional<bool>& is_match = matches.at(static_cast<unsigned char>(character));
        if (!is_match) {
            lua_pushvalue(lua, lua_upvalueindex(2));
            lua_pushlstring(lua, &character, 1);
            lua_pushlstring(lua, pattern.data(), pattern.size());
            lua_call(lua, 2, 1);
            is_match = lua_toboolean(lua, -1) != 0;
            lua_pop(lua, 1);
        }
        run = *is_match ? run + 1 : 0;
        fit = {fit.places + (*is_match ? 1 : 0), std::max(fit.longest_run, run)};
    }
    return fit;
}

/// How often matching may have to back up and try again: each repeated item can end anywhere in its longest run, but
/// it gets further only where the next item fits.
double most_attempts(lua_State* lua, std::string_view pattern, std::string_view text) {
    double attempts = pattern.starts_with('^') ? 1 : static_cast<double>(text.size()) + 1;
    double open_ends = 1; // of the item before
    for (size_t start = pattern.starts_with('^') ? 1 : 0; start < pattern.size();) {
        if (pattern[start] == '(' || pattern[start] == ')') {
            ++start;
            continue;
        }
        const size_t end = end_of_item(pattern, start);
        const ItemFit fit = fit_of(lua, pattern.substr(start, end - start), text);
        const char quantifier =
            end < pattern.size() && std::string_view("*+-?").contains(pattern[end]) ? pattern[end] : ' ';
        const bool is_needed = quantifier == ' ' || quantifier == '+';
        attempts *= is_needed ? std::min(open_ends, fit.places + 1) : open_ends;
        open_ends = quantifier == ' ' ? 1 : std::min(fit.longest_run, quantifier == '?' ? 1 : fit.longest_run) + 1;
        start = end + (quantifier == ' ' ? 0 : 1);
    }
    return attempts;
}

int match_within_limit(lua_State* lua) {
    constexpr double most_steps = 1e10;
    size_t text_size = 0;
    size_t pattern_size = 0;
    const char* text = luaL_checklstring(lua, 1, &text_size);
    const char* start = luaL_checklstring(lua, 2, &pattern_size);
    const std::string_view pattern(start, pattern_size);
    const auto quantifiers =
        std::ranges::count_if(pattern, [](char c) { return std::string_view("*+-?").contains(c); });
    const auto length = static_cast<double>(text_size) + 1;
    const bool is_plain =
        lua_rawequal(lua, lua_upvalueindex(1), lua_upvalueindex(2)) != 0 && lua_toboolean(lua, 4) != 0;
    if (!is_plain && std::pow(length, quantifiers + 1) > most_steps &&
        most_attempts(lua, pattern, {text, text_size}) * length > most_steps) {
        luaL_error(lua,
                   "the pattern \"%s\" can match this text in too many ways; anchor it with ^, or use narrower classes "
                   "than the dot",
                   start);
    }
    return call_original(lua);
}

int repeat_within_limit(lua_State* lua) {
    luaL_argcheck(lua, luaL_checkinteger(lua, 2) <= lua_Integer{ScriptEngine::most_bytes}, 2,
                  "over the limit of memory");
    return call_original(lua);
}

int move_within_limit(lua_State* lua) {
    luaL_argcheck(lua, luaL_checknumber(lua, 3) - luaL_checknumber(lua, 2) <= ScriptEngine::most_instructions, 3,
                  "over the limit of instructions");
    return call_original(lua);
}

} // namespace

void limit_library_calls(lua_State* lua) {
    lua_getglobal(lua, LUA_STRLIBNAME);
    lua_getfield(lua, -1, "find");
    const int find = lua_gettop(lua);
    const auto wrap = [&](const char* library, const char* name, lua_CFunction wrapper) {
        lua_getglobal(lua, library);
        lua_getfield(lua, -1, name);
        lua_pushvalue(lua, find);
        lua_pushcclosure(lua, wrapper, 2);
        lua_setfield(lua, -2, name);
        lua_pop(lua, 1);
    };
    for (const char* name : {"find", "match", "gmatch", "gsub"}) {
        wrap(LUA_STRLIBNAME, name, match_within_limit);
    }
    wrap(LUA_STRLIBNAME, "rep", repeat_within_limit);
    wrap(LUA_TABLIBNAME, "move", move_within_limit);
    lua_pop(lua, 2);
}

} // namespace osmdex
