#include "mapping/script.hpp"

#include "base/strings.hpp"
#include "geometry/area_rule.hpp"
#include "geometry/centroid.hpp"
#include "mapping/script_engine.hpp"
#include "osm/tag_values.hpp"

#include "base/varint.hpp"
#include <cmath>
#include <ranges>

namespace osmdex {
namespace {

constexpr size_t longest_text = 1024; // as for a tag in a file
constexpr auto object_metatable = "osmdex.object";

/// The object that a call is about. Lua's functions find it through the state's extra space.
struct Subject {
    const Object& object;
    const std::function<const Measured&()>& shape;
    bool was_told_apart = false; ///< the script has read more than its type and tags
    std::exception_ptr failure = nullptr;
};

Subject*& subject_of(lua_State* lua) {
    return *static_cast<Subject**>(lua_getextraspace(lua));
}

void push_text(lua_State* lua, std::string_view text) {
    lua_pushlstring(lua, text.data(), text.size());
}

std::string_view text_at(lua_State* lua, int index) {
    size_t size = 0;
    const char* start = luaL_checklstring(lua, index, &size);
    return {start, size};
}

void push_property(lua_State* lua, Subject& subject, std::string_view name) {
    const auto* quantity = std::ranges::find(all_quantities, name, [](Quantity one) { return name_of(one); });
    if (name == "id") {
        lua_pushinteger(lua, subject.object.id);
    } else if (quantity != all_quantities.end()) {
        lua_pushnumber(lua, subject.shape()[*quantity]);
    } else if (name == "lon" || name == "lat") {
        const Location centre = centroid(subject.shape().shape());
        centre.known() ? lua_pushnumber(lua, name == "lon" ? centre.lon() : centre.lat()) : lua_pushnil(lua);
    } else if (name == "simplify") {
        lua_pushnil(lua);
    } else {
        luaL_error(lua, "an object has no \"%s\"; a tag is read as object.tags.KEY", std::string(name).c_str());
    }
}

/// The `__index` of an object. What costs time is found only when the script asks for it.
int read_property(lua_State* lua) {
    Subject& subject = *subject_of(lua);
    subject.was_told_apart = true;
    try {
        push_property(lua, subject, text_at(lua, 2));
    } catch (const std::exception&) {
        subject.failure =
            std::current_exception(); // such as a damaged store, which the script must not be able to catch
        return 0;
    }
    return 1;
}

/// The `__newindex` of an object, which catches a mistyped name.
int write_property(lua_State* lua) {
    if (const std::string_view name = text_at(lua, 2); name != "simplify" && name != "tags" && name != "fields") {
        luaL_error(lua, "object.%s cannot be set; set object.tags.KEY, object.fields.NAME or object.simplify",
                   lua_tostring(lua, 2));
    }
    lua_rawset(lua, 1);
    return 0;
}

int number_of_value(lua_State* lua) {
    luaL_argcheck(lua, lua_gettop(lua) == 2, 2, "give the key and then its value");
    const auto number = lua_isnil(lua, 2) ? std::nullopt : number_in(text_at(lua, 1), text_at(lua, 2));
    number ? lua_pushnumber(lua, *number) : lua_pushnil(lua);
    return 1;
}

int items_of_value(lua_State* lua) {
    const auto items = items_in(lua_isnoneornil(lua, 1) ? "" : text_at(lua, 1));
    lua_newtable(lua);
    for (lua_Integer place = 0; const std::string_view item : items) {
        push_text(lua, item);
        lua_rawseti(lua, -2, ++place);
    }
    return 1;
}

std::unique_ptr<ScriptEngine> load(const Script& script) {
    return std::make_unique<ScriptEngine>(script.name(), script.text(), [](lua_State* lua) {
        constexpr std::array<luaL_Reg, 3> helpers{{{"number", number_of_value}, {"items", items_of_value}, {}}};
        constexpr std::array<luaL_Reg, 3> methods{{{"__index", read_property}, {"__newindex", write_property}, {}}};
        lua_newtable(lua);
        luaL_setfuncs(lua, helpers.data(), 0);
        lua_setglobal(lua, "osmdex");
        luaL_newmetatable(lua, object_metatable);
        luaL_setfuncs(lua, methods.data(), 0);
        lua_pushboolean(lua, 0);
        lua_setfield(lua, -2, "__metatable"); // hides it from the script
    });
}

void push_object(lua_State* lua, const Object& object) {
    lua_createtable(lua, 0, 4);
    push_text(lua, name_of(object.type));
    lua_setfield(lua, -2, "type");
    push_text(lua, name_of(mapped_kind(object)));
    lua_setfield(lua, -2, "kind");
    lua_createtable(lua, 0, static_cast<int>(object.tags.size()));
    for (const Tag& tag : object.tags | std::views::reverse) { // so that the first of a repeated key wins
        push_text(lua, tag.key);
        push_text(lua, tag.value);
        lua_rawset(lua, -3);
    }
    lua_setfield(lua, -2, "tags");
    lua_newtable(lua);
    lua_setfield(lua, -2, "fields");
    luaL_setmetatable(lua, object_metatable);
}

/// Reads and checks what the function has returned, which is on top of the stack.
class OutcomeReader {
public:
    OutcomeReader(lua_State* lua, const Script& script) : m_lua(lua), m_script(script), m_object(lua_gettop(lua)) {}

    void read(const Object& original, ScriptRunner::Outcome& outcome) const {
        luaL_getmetatable(m_lua, object_metatable);
        if (lua_getmetatable(m_lua, m_object) == 0 || lua_rawequal(m_lua, -1, -2) == 0) {
            refuse("give the object itself to keep it, or nil to drop it");
        }
        for (const auto& [name, value] :
             {std::pair{"type", name_of(original.type)}, {"kind", name_of(mapped_kind(original))}}) {
            if (push_member(name) != LUA_TSTRING || text_at(m_lua, -1) != value) {
                refuse(fmt::format("object.{} cannot be set", name));
            }
        }
        outcome.tags.clear();
        outcome.fields.clear();
        for_each_entry("tags", [&](std::string_view key) { outcome.tags.push_back({key, text("the tag", key)}); });
        std::ranges::sort(outcome.tags);
        put_in_order_of(original, outcome.tags);
        for_each_entry("fields", [&](std::string_view name) { outcome.fields.push_back(field(name)); });
        std::ranges::sort(outcome.fields, {}, &Field::name);
        const int type = push_member("simplify");
        outcome.simplify_metres = lua_tonumber(m_lua, -1);
        if (type != LUA_TNIL &&
            !(type == LUA_TNUMBER && outcome.simplify_metres >= 0 && outcome.simplify_metres <= 1e7)) {
            refuse("object.simplify must be a distance in metres");
        }
    }

private:
    /// Takes sorted tags. Those with new keys come last.
    static void put_in_order_of(const Object& original, std::vector<Tag>& tags) {
        std::vector<Tag> ordered;
        std::vector<bool> is_placed(tags.size());
        const auto place = [&](std::string_view key) {
            const auto found = std::ranges::lower_bound(tags, key, {}, &Tag::key);
            if (found != tags.end() && found->key == key && !is_placed[found - tags.begin()]) {
                is_placed[found - tags.begin()] = true;
                ordered.push_back(*found);
            }
        };
        std::ranges::for_each(original.tags, place, &Tag::key);
        std::ranges::for_each(tags, place, &Tag::key);
        tags = std::move(ordered);
    }

    /// A fault in the result has no line of its own, so that of the function stands for it.
    [[noreturn]] void refuse(const std::string& reason) const {
        lua_Debug function;
        lua_getglobal(m_lua, "process");
        const int line =
            lua_isfunction(m_lua, -1) && lua_getinfo(m_lua, ">S", &function) != 0 ? function.linedefined : 1;
        fail<ScriptError>("{}:{}: in what `process` returns, {}", m_script.name(), line, reason);
    }

    int push_member(const char* name) const {
        lua_pushstring(m_lua, name);
        return lua_rawget(m_lua, m_object);
    }

    /// Calls `visit` with each key, and its value on top of the stack.
    template <typename Visit>
    void for_each_entry(const char* member, Visit visit) const {
        const int type = push_member(member);
        if (type != LUA_TTABLE && type != LUA_TNIL) {
            refuse(fmt::format("object.{} must be a table", member));
        }
        for (lua_pushnil(m_lua); type == LUA_TTABLE && lua_next(m_lua, -2) != 0; lua_pop(m_lua, 1)) {
            if (lua_type(m_lua, -2) != LUA_TSTRING || !is_usable(text_at(m_lua, -2))) {
                refuse(
                    fmt::format("each key of object.{} must be UTF-8 text of at most {} bytes", member, longest_text));
            }
            visit(text_at(m_lua, -2));
        }
    }

    static bool is_usable(std::string_view text) { return text.size() <= longest_text && is_utf8(text); }

    std::string_view text(std::string_view what, std::string_view name) const {
        if (lua_isstring(m_lua, -1) == 0) {
            refuse(fmt::format("{} {} is a {}, and must be text", what, name, luaL_typename(m_lua, -1)));
        }
        int is_whole = 0;
        if (const lua_Integer whole = lua_tointegerx(m_lua, -1, &is_whole);
            is_whole != 0 && lua_type(m_lua, -1) == LUA_TNUMBER) {
            lua_pop(m_lua, 1);
            lua_pushinteger(m_lua, whole); // Lua would write 5.0
        }
        if (!is_usable(text_at(m_lua, -1))) {
            refuse(fmt::format("{} {} must be UTF-8 text of at most {} bytes", what, name, longest_text));
        }
        return text_at(m_lua, -1);
    }

    Field field(std::string_view name) const {
        const auto declared = m_script.field_types().find(name);
        if (declared == m_script.field_types().end()) {
            refuse(fmt::format("the field {0} is not declared; add it as in fields = {{ {0} = \"keyword\" }}", name));
        }
        const std::string& type = declared->second;
        if (type == "keyword" || type == "text") {
            return {name, text("the field", name)};
        }
        if (type == "boolean" && lua_isboolean(m_lua, -1)) {
            return {name, lua_toboolean(m_lua, -1) != 0};
        }
        const bool is_number = lua_type(m_lua, -1) == LUA_TNUMBER;
        if (type == "double" && is_number && std::isfinite(lua_tonumber(m_lua, -1))) {
            return {name, lua_tonumber(m_lua, -1)};
        }
        int is_whole = 0;
        const int64_t whole = lua_tointegerx(m_lua, -1, &is_whole);
        if ((type != "integer" && type != "long") || !is_number || is_whole == 0) {
            refuse(fmt::format("the field {} has the type {}, and cannot hold {:.100}", name, type,
                               luaL_tolstring(m_lua, -1, nullptr)));
        }
        return {name, whole};
    }

    lua_State* m_lua;
    const Script& m_script;
    int m_object;
};

} // namespace

Script::Script(std::string name, std::string text) : m_name(std::move(name)), m_text(std::move(text)) {
    constexpr size_t most_fields = 200;
    constexpr std::array types{"keyword", "text", "integer", "long", "double", "boolean"};
    constexpr std::string_view name_characters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    if (!is_utf8(m_text)) {
        fail<ScriptError>("{} is not a Lua script in UTF-8", m_name);
    }
    load(*this)->call([&](lua_State* lua) {
        if (lua_getglobal(lua, "process") != LUA_TFUNCTION) {
            fail<ScriptError>("{} must define `function process(object)`, and not as local", m_name);
        }
        const int declared = lua_getglobal(lua, "fields");
        if (declared != LUA_TTABLE && declared != LUA_TNIL) {
            fail<ScriptError>("{}: `fields` must be a table", m_name);
        }
        for (lua_pushnil(lua); declared == LUA_TTABLE && lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
            const std::string_view field = lua_type(lua, -2) == LUA_TSTRING ? text_at(lua, -2) : "";
            const std::string_view type = lua_type(lua, -1) == LUA_TSTRING ? text_at(lua, -1) : "";
            if (field.empty() || field.find_first_not_of(name_characters) != std::string_view::npos ||
                !std::ranges::contains(types, type) || m_field_types.size() == most_fields) {
                fail<ScriptError>("{}: the field \"{:.100}\" is not usable: `fields` takes up to {} names of letters, "
                                  "digits and _, each with one of the types {}",
                                  m_name, field, most_fields, fmt::join(types, ", "));
            }
            m_field_types.emplace(field, type);
        }
    });
}

Script Script::from_file(const Path& path) {
    constexpr uint64_t largest_script = 1U << 20U;
    const std::string text = read_text_file(path, largest_script);
    return {path.filename(), text.starts_with("#!") ? "--" + text : text};
}

Json Script::field_mappings() const {
    Json mappings = Json::object();
    for (const auto& [name, type] : m_field_types) {
        mappings[name] = {{"type", type == "integer" ? "long" : type}}; // Lua's integers have 64 bits
    }
    return mappings;
}

ScriptRunner::ScriptRunner(const Script& script) : m_script(&script) {}
ScriptRunner::ScriptRunner(ScriptRunner&&) noexcept = default;
ScriptRunner::~ScriptRunner() = default;

const ScriptRunner::Outcome* ScriptRunner::run(const Object& object, const std::function<const Measured&()>& shape) {
    const bool is_untagged_node = object.type == Type::node && object.tags.empty();
    if (is_untagged_node && m_drops_untagged_nodes) {
        return nullptr;
    }
    m_look.clear();
    VarintWriter look(m_look);
    look.number(4 * static_cast<uint64_t>(object.type) + static_cast<uint64_t>(mapped_kind(object)));
    for (const Tag& tag : object.tags) {
        look.string(tag.key);
        look.string(tag.value);
    }
    if (m_dropped_looks.contains(m_look.view())) {
        return nullptr;
    }
    if (!m_engine) {
        m_engine = load(*m_script);
    }
    Subject subject{object, shape};
    bool is_kept = false;
    const auto process = [&](lua_State* lua) {
        subject_of(lua) = &subject;
        lua_getglobal(lua, "process");
        push_object(lua, object);
        lua_call(lua, 1, 1);
        is_kept = lua_toboolean(lua, -1) != 0;
        if (is_kept) {
            OutcomeReader(lua, *m_script).read(object, m_outcome);
        }
    };
    try {
        m_engine->call(std::ref(process));
    } catch (const ScriptError& error) {
        if (!subject.failure) {
            fail<ScriptError>("{}, for {}", error.what(), to_string(object.object_id()));
        }
    }
    if (subject.failure) {
        std::rethrow_exception(subject.failure);
    }
    if (!is_kept && !subject.was_told_apart) {
        constexpr size_t longest_look = 200;
        constexpr size_t most_looks = 20'000;
        m_drops_untagged_nodes = m_drops_untagged_nodes || is_untagged_node;
        if (m_dropped_looks.size() == most_looks) {
            m_dropped_looks.clear();
        }
        if (m_look.size() <= longest_look) {
            m_dropped_looks.emplace(m_look.view());
        }
    }
    return is_kept ? &m_outcome : nullptr;
}

} // namespace osmdex
