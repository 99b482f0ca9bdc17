include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program.

install(TARGETS osmdex COMPONENT program)

# The compiler is newer than the system's C++ runtime, so the program brings the compiler's own.
set(runtime_folder lib/osmdex)
foreach(library libgcc_s.so.1 libstdc++.so.6)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
        OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    file(REAL_PATH ${path} path)
    install(FILES ${path} RENAME ${library} DESTINATION ${runtime_folder} COMPONENT program)
endforeach()
set_target_properties(osmdex PROPERTIES INSTALL_RPATH $ORIGIN/../${runtime_folder})

add_custom_command(TARGET osmdex POST_BUILD
    COMMAND ${PROJECT_SOURCE_DIR}/packaging/make-man-page $<TARGET_FILE:osmdex> ${PROJECT_BINARY_DIR}/osmdex.1.gz)
install(FILES ${PROJECT_BINARY_DIR}/osmdex.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES packaging/completion.bash RENAME osmdex
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT program)
install(FILES packaging/completion.zsh RENAME _osmdex
    DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions COMPONENT program)
install(FILES packaging/osmdex-update@.service DESTINATION lib/systemd/system COMPONENT program)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
# The licences of the libraries that are compiled into the program, where the system has them.
file(READ packaging/copyright copyright)
foreach(package libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev libcli11-dev libfmt-dev libgeographiclib-dev
        libjs-leaflet liblua5.4-dev libosmium2-dev libprotozero-dev libre2-dev nlohmann-json3-dev rapidjson-dev)
    if(EXISTS /usr/share/doc/${package}/copyright)
        file(READ /usr/share/doc/${package}/copyright text)
        string(APPEND copyright "\n==== ${package} ====\n\n${text}")
    endif()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/copyright "${copyright}")
install(FILES ${PROJECT_BINARY_DIR}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)
install(FILES mapping/default.json DESTINATION ${CMAKE_INSTALL_DOCDIR}/mapping COMPONENT program)

# The library.

get_property(modules GLOBAL PROPERTY OSMDEX_MODULES)
list(REMOVE_ITEM modules osmdex_server osmdex_src)
set_target_properties(osmdex_library PROPERTIES EXPORT_NAME osmdex)
install(TARGETS osmdex_library ${modules} EXPORT osmdex
    ARCHIVE COMPONENT library FILE_SET HEADERS DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/osmdex COMPONENT library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/osmdex)
install(EXPORT osmdex NAMESPACE osmdex:: FILE Targets.cmake DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(osmdexConfigVersion.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/osmdexConfig.cmake.in osmdexConfig.cmake @ONLY)
install(FILES cmake/Dependencies.cmake ${PROJECT_BINARY_DIR}/osmdexConfig.cmake ${PROJECT_BINARY_DIR}/osmdexConfigVersion.cmake
    DESTINATION ${package_folder} COMPONENT library)

# Two Debian packages, so that a server needs no compiler.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The osmdex project")

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME osmdex)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "ca-certificates, passwd")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA
    ${PROJECT_SOURCE_DIR}/packaging/postinst ${PROJECT_SOURCE_DIR}/packaging/prerm)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
    "Imports OSM files, follows replication feeds, publishes changesets, and answers\ngeo queries and questions about history.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libosmdex-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
file(STRINGS packaging/library-packages.txt library_packages)
list(JOIN library_packages ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++ library, with the MapReducer for history.")
include(CPack)
