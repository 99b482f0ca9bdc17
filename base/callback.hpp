#pragma once

#include <concepts>
#include <type_traits>

namespace osmdex {

/// Refers to a function for the length of one call. Unlike std::function, it never allocates.
template <typename... Arguments>
class Callback {
public:
    template <typename Function>
        requires(!std::same_as<Function, Callback>)
    Callback(const Function& function)
        : m_function(&function), m_call([](const void* target, Arguments... arguments) {
              (*static_cast<const Function*>(target))(arguments...);
          }) {}

    void operator()(Arguments... arguments) const { m_call(m_function, arguments...); }

private:
    const void* m_function;
    void (*m_call)(const void*, Arguments...);
};

} // namespace osmdex
