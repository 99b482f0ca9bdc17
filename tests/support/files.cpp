#include "support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace osmdex::test {

TempDir::TempDir() {
    std::string pattern = std::filesystem::temp_directory_path() / "osmdex-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) {
        throw std::runtime_error{"cannot create " + pattern};
    }
    m_path = pattern;
}

TempDir::~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

std::string TempDir::path(std::string_view name) const {
    return m_path / name;
}

std::string TempDir::write(std::string_view name, std::string_view content) const {
    std::ofstream file{path(name), std::ios::binary};
    if (!(file << content).flush()) {
        throw std::runtime_error{"cannot write " + path(name)};
    }
    return path(name);
}

std::string read_file(const std::string& path) {
    const std::ifstream file{path, std::ios::binary};
    if (!file) {
        throw std::runtime_error{"cannot read " + path};
    }
    std::ostringstream content;
    content << file.rdbuf();
    return content.str();
}

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> parts;
    std::istringstream stream{text};
    for (std::string part; std::getline(stream, part, separator);) {
        parts.push_back(part);
    }
    return parts;
}

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::string shared_data(std::string_view name) {
    return std::filesystem::path{environment_variable("OSMDEX_TEST_SHARED")} / "data" / name;
}

} // namespace osmdex::test
