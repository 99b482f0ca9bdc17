option(OSMDEX_QUICK_START "Link for a short start-up; the program must then be rebuilt after an upgrade of GEOS" ON)
set(Boost_USE_STATIC_LIBS ${OSMDEX_QUICK_START})

include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

# Most of a small query's time goes to the dynamic loader, which looks for each symbol in one library after another.
# So the C++ libraries are linked statically where they can be, and those with the most symbols come first.
if(OSMDEX_QUICK_START)
    foreach(package geographiclib lua re2)
        list(GET ${package}_LIBRARIES 0 library)
        find_library(OSMDEX_${package}_ARCHIVE lib${library}.a HINTS ${${package}_LIBDIR})
        if(OSMDEX_${package}_ARCHIVE)
            list(TRANSFORM ${package}_LINK_LIBRARIES REPLACE "^.+$" ${OSMDEX_${package}_ARCHIVE} AT 0)
            set_property(TARGET PkgConfig::${package} PROPERTY INTERFACE_LINK_LIBRARIES ${${package}_LINK_LIBRARIES})
        endif()
    endforeach()
    file(GLOB geos_core ${geos_LIBDIR}/libgeos.so.${geos_VERSION})
    add_link_options(
        LINKER:--push-state,--no-as-needed ${geos_core} -lstdc++ ${OPENSSL_CRYPTO_LIBRARY} LINKER:-lc,--pop-state)
endif()

find_path(OSMDEX_LEAFLET_DIR leaflet.min.js PATHS /usr/share/javascript/leaflet REQUIRED)
