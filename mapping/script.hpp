#pragma once

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/json.hpp"
#include "geometry/feature.hpp"
#include "geometry/quantities.hpp"

#include "base/strings.hpp"
#include <functional>
#include <map>
#include <memory>
#include <unordered_set>

namespace osmdex {

/// A fault in the user's script, or in what it returned.
class ScriptError : public Error {
public:
    using Error::Error;
};

/// A Lua script that changes documents, as docs/scripts.md describes it. Threads may share one.
class Script {
public:
    /// Loads it once, and throws ScriptError if that fails. `name` stands for it in messages.
    Script(std::string name, std::string text);
    static Script from_file(const Path& path);

    const std::string& name() const { return m_name; }
    const std::string& text() const { return m_text; }

    /// The types of the fields that it declares, by their names.
    const std::map<std::string, std::string, std::less<>>& field_types() const { return m_field_types; }
    /// The same as a server's mapping has them.
    Json field_mappings() const;

private:
    std::string m_name;
    std::string m_text;
    std::map<std::string, std::string, std::less<>> m_field_types;
};

class ScriptEngine;

/// Gives objects to a script. Each thread uses its own.
class ScriptRunner {
public:
    /// What the script has made of an object that it keeps.
    struct Outcome {
        std::vector<Tag> tags;
        std::vector<Field> fields;
        double simplify_metres = 0;
    };

    /// `script` must outlive it.
    explicit ScriptRunner(const Script& script);
    ScriptRunner(ScriptRunner&&) noexcept;
    ~ScriptRunner();

    /// Null if the script drops the object. `shape` is called only if the script asks for a measure. The result holds
    /// until the next call. Throws ScriptError, which names the object.
    const Outcome* run(const Object& object, const std::function<const Measured&()>& shape);

private:
    const Script* m_script;
    std::unique_ptr<ScriptEngine> m_engine;
    Outcome m_outcome;
    /// Set once the script has dropped a node without tags, and not looked at its id or place. It would do so with all.
    bool m_drops_untagged_nodes = false;
    /// An object's look is its type, kind and tags. What the script has dropped for its look alone, it would drop
    /// again.
    std::unordered_set<std::string, StringHash, std::equal_to<>> m_dropped_looks;
    Text m_look;
};

} // namespace osmdex
