# The target `package` makes a .deb of all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The voxelize authors")
set(CPACK_PACKAGE_DESCRIPTION
  "Turns triangle meshes into surface voxels, solids, distance fields and volume\n"
  "fractions. This package holds the program, the C++ library and its headers.")
string(JOIN "" CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Linking the static library takes its dependencies' development packages.
if(library_type STREQUAL STATIC_LIBRARY)
  file(GLOB lists scripts/packages/build.txt src/*/packages.txt kernels/packages.txt)
  set(development_packages "")
  foreach(list IN LISTS lists)
    file(STRINGS ${list} packages REGEX "^lib[^ ]*-dev$")
    list(APPEND development_packages ${packages})
  endforeach()
  list(REMOVE_DUPLICATES development_packages)
  list(JOIN development_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
endif()

# The helper programs lie within the library, where the search for shared libraries does not see
# them. The library links OpenVDB itself.
if(NOT CPACK_DEBIAN_PACKAGE_DEPENDS)
  file(REAL_PATH ${VOXELIZE_ASSIMP_LIBRARY} assimp)
  string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "libassimp\\1" CPACK_DEBIAN_PACKAGE_DEPENDS ${assimp})
endif()

include(CPack)
