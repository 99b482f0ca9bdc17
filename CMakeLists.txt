cmake_minimum_required(VERSION 4.4)
project(osmdex VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "OpenStreetMap in Elasticsearch or OpenSearch")

option(OSMDEX_BUILD_TESTS "Build the tests" OFF)
option(OSMDEX_WERROR "Treat warnings as errors" OFF)
set(OSMDEX_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "osmdex needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # there are none, and looking for them reads each source twice
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# No fused multiply-add, so that every machine writes the same digits.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno $<$<BOOL:${OSMDEX_WERROR}>:-Werror>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_compile_options(-march=x86-64-v2)
    # Clearing a small struct with `rep stos`, as GCC likes to, is several times slower than plain stores.
    add_compile_options(
        $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-mmemset-strategy=unrolled_loop:256:noalign,libcall:-1:noalign>)
endif()
if(OSMDEX_SANITIZE)
    add_compile_options(-fsanitize=${OSMDEX_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${OSMDEX_SANITIZE})
endif()

include(cmake/BuildDependencies.cmake)
include(cmake/Modules.cmake)

osmdex_module(base LINKS OpenSSL::Crypto PkgConfig::deflate TBB::tbb)
target_link_libraries(osmdex_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
osmdex_module(osm USES base)
osmdex_module(geometry USES base osm LINKS PkgConfig::geographiclib PkgConfig::geos)
osmdex_module(filter USES base osm geometry LINKS PkgConfig::re2)
osmdex_module(net USES base LINKS CURL::libcurl PkgConfig::hiredis PkgConfig::inih)
osmdex_module(input USES base osm net
    LINKS Boost::iostreams BZip2::BZip2 EXPAT::EXPAT PkgConfig::archive PkgConfig::deflate PkgConfig::lz4 PkgConfig::zstd ZLIB::ZLIB)
target_compile_definitions(osmdex_input PRIVATE OSMIUM_WITH_LZ4)
osmdex_module(names USES base osm LINKS PkgConfig::icu)
osmdex_module(mapping USES base osm geometry filter names LINKS PkgConfig::lua)
osmdex_embed(mapping default_mapping_json ${PROJECT_SOURCE_DIR}/mapping/default.json)
osmdex_embed(mapping history_mapping_json ${PROJECT_SOURCE_DIR}/mapping/history.json)
osmdex_module(store USES base osm geometry net input
    LINKS PkgConfig::deflate PkgConfig::lmdb PkgConfig::lz4 PkgConfig::re2 PkgConfig::zstd TBB::tbb)
osmdex_module(query USES base osm geometry filter names mapping store)
osmdex_module(places USES base osm geometry names mapping store LINKS PkgConfig::icu)
osmdex_module(replication USES base osm geometry net input store)
osmdex_module(changesets USES base osm geometry net input store replication)
osmdex_module(history USES base osm geometry filter input store LINKS PkgConfig::geos TBB::tbb)
osmdex_module(indexer USES base osm geometry filter net names mapping store query places replication history)
osmdex_module(output USES base osm geometry history LINKS ZLIB::ZLIB)
osmdex_embed(output leaflet_css ${OSMDEX_LEAFLET_DIR}/leaflet.css)
osmdex_embed(output leaflet_js ${OSMDEX_LEAFLET_DIR}/leaflet.min.js)
foreach(asset page.css page.js changeset.js hits.js)
    string(MAKE_C_IDENTIFIER ${asset} variable)
    osmdex_embed(output ${variable} ${PROJECT_SOURCE_DIR}/output/assets/${asset})
endforeach()
osmdex_module(pipeline USES base osm geometry filter net input mapping store query places replication changesets history indexer output)
osmdex_module(server USES base geometry store replication pipeline LINKS PkgConfig::httplib)
osmdex_module(src
    USES base osm geometry filter net input names mapping store query replication changesets history indexer output pipeline server)

add_library(osmdex_library INTERFACE)
add_library(osmdex::osmdex ALIAS osmdex_library)
target_link_libraries(osmdex_library INTERFACE osmdex_pipeline)

add_executable(osmdex $<TARGET_OBJECTS:osmdex_src>)
target_link_libraries(osmdex PRIVATE osmdex_server osmdex::osmdex)

include(cmake/Install.cmake)

add_executable(osmdex_history_queries EXCLUDE_FROM_ALL bench/history_queries.cpp)
target_link_libraries(osmdex_history_queries PRIVATE osmdex::osmdex)

add_executable(osmdex_pbf_decoding EXCLUDE_FROM_ALL bench/pbf_decoding.cpp)
target_link_libraries(osmdex_pbf_decoding PRIVATE osmdex_input ZLIB::ZLIB)

add_executable(osmdex_tile EXCLUDE_FROM_ALL bench/tile.cpp)
target_link_libraries(osmdex_tile PRIVATE EXPAT::EXPAT fmt::fmt Threads::Threads ZLIB::ZLIB)

if(OSMDEX_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
