find_package(GTest REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET cpp-httplib geographiclib geos libcrypto libzstd)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples)
add_executable(osmdex_tests ${test_sources})
add_dependencies(osmdex_tests osmdex road_length top_builders renamed_streets)
set_target_properties(osmdex_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(osmdex_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(osmdex_tests PRIVATE
    OSMDEX_BINARY="$<TARGET_FILE:osmdex>" OSMDEX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(osmdex_tests PRIVATE
    osmdex::osmdex GTest::gmock_main PkgConfig::TEST_LIBRARIES Threads::Threads)

# The tests spend their time in the binary and the server, so optimising them only slows the build.
foreach(target osmdex_tests road_length top_builders renamed_streets)
    target_compile_options(${target} PRIVATE -O0)
endforeach()
target_precompile_headers(osmdex_tests PRIVATE
    <filesystem> <fmt/format.h> <gmock/gmock.h> <gtest/gtest.h> <nlohmann/json.hpp>)

# A suite that needs a cluster has "Server" in its name; `ctest -LE server` runs the others.
include(GoogleTest)
gtest_discover_tests(osmdex_tests TEST_FILTER "-*Server*.*" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 300)
gtest_discover_tests(osmdex_tests TEST_FILTER "*Server*.*" NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 900 LABELS server)
