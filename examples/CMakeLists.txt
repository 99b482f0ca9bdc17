cmake_minimum_required(VERSION 4.4)
project(osmdex_examples LANGUAGES CXX)

if(NOT TARGET osmdex::osmdex)
    find_package(osmdex REQUIRED)
endif()

foreach(example road_length top_builders renamed_streets)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE osmdex::osmdex)
endforeach()
