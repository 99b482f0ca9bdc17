# osmdex_module(NAME [USES folder...] [LINKS library...])
#
# Makes a library of the sources in and below the folder NAME. It may include only from the folders under USES, which
# must have been declared before, so the dependencies run one way.
function(osmdex_module name)
    cmake_parse_arguments(PARSE_ARGV 1 module "" "" "USES;LINKS")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${name}/*.hpp)
    foreach(path IN LISTS sources headers)
        file(STRINGS ${path} includes REGEX "^#include \"")
        foreach(line IN LISTS includes)
            string(REGEX REPLACE "^#include \"([^/]*)/.*" "\\1" folder "${line}")
            if(NOT folder STREQUAL name AND NOT folder IN_LIST module_USES)
                message(FATAL_ERROR "${path}: ${name}/ may not use ${folder}/; see docs/architecture.md")
            endif()
        endforeach()
    endforeach()

    add_library(osmdex_${name} STATIC ${sources})
    target_sources(osmdex_${name} PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR} FILES ${headers})
    set_property(GLOBAL APPEND PROPERTY OSMDEX_MODULES osmdex_${name})
    target_compile_features(osmdex_${name} PUBLIC cxx_std_23)
    target_compile_definitions(osmdex_${name} PRIVATE OSMDEX_VERSION="${PROJECT_VERSION}")
    target_link_libraries(osmdex_${name} PRIVATE ${module_LINKS})
    foreach(folder IN LISTS module_USES)
        get_target_property(declared osmdex_${folder} NAME)
        target_link_libraries(osmdex_${name} PUBLIC ${declared})
    endforeach()
endfunction()

# osmdex_embed(MODULE VARIABLE FILE)
#
# Builds FILE into the module as `const std::string_view osmdex::VARIABLE`.
function(osmdex_embed module variable path)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} content)
    set(generated ${PROJECT_BINARY_DIR}/embedded/${variable}.cpp)
    file(CONFIGURE OUTPUT ${generated} @ONLY CONTENT [[
#include <string_view>
namespace osmdex {
using namespace std::string_view_literals;
extern const std::string_view @variable@;
const std::string_view @variable@ = R"embedded(@content@)embedded"sv;
}
]])
    target_sources(osmdex_${module} PRIVATE ${generated})
endfunction()
