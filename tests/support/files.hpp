#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace osmdex::test {

/// A fresh directory that is removed with all it holds.
class TempDir {
public:
    TempDir();
    ~TempDir();
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;

    std::string path(std::string_view name = "") const;

    /// Returns the path of the file written.
    std::string write(std::string_view name, std::string_view content) const;

private:
    std::filesystem::path m_path;
};

std::string read_file(const std::string& path);
std::vector<std::string> split(const std::string& text, char separator = '\n');

/// Empty if the variable is not set.
std::string environment_variable(const char* name);

/// A path below the data folder of OSMDEX_TEST_SHARED.
std::string shared_data(std::string_view name);

} // namespace osmdex::test

// A macro, because skipping has to return from the test itself.
#define SKIP_WITHOUT_SHARED_DATA()                                                                                     \
    if (::osmdex::test::environment_variable("OSMDEX_TEST_SHARED").empty())                                            \
    GTEST_SKIP() << "reads real OSM files: set OSMDEX_TEST_SHARED"
