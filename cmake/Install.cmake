# Installs the program, the library, the headers and the CMake package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/voxelize)

# Dependencies outside the system's folders, as in a conda environment, are still found.
set_target_properties(voxelize PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(TARGET voxelize_cli)
  set_target_properties(voxelize_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS voxelize_cli)
endif()
if(TARGET voxelize_cad)
  install(TARGETS voxelize_cad)
endif()
install(TARGETS voxelize EXPORT voxelize INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT voxelize NAMESPACE voxelize:: FILE voxelize-targets.cmake
  DESTINATION ${package_folder})
install(DIRECTORY include/voxelize TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs/ TYPE DOC OPTIONAL)

get_target_property(library_type voxelize TYPE)
set(dependency_names "")
set(dependency_folders "")
if(library_type STREQUAL SHARED_LIBRARY)
  file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET voxelize_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${library_from_program})
else()
  get_target_property(files voxelize_dependencies LIBRARY_FILES)
  list(REMOVE_DUPLICATES files)
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    string(REGEX REPLACE "^.*/lib([^/]+)\\.(so|a)(\\.[^/]*)?$" "\\1" name ${file})
    list(APPEND dependency_names ${name})
    if(name STREQUAL cudart_static)
      # With this copy, a consumer needs no CUDA toolkit.
      file(REAL_PATH ${file} file)
      install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/voxelize)
    elseif(NOT folder IN_LIST dependency_folders)
      list(APPEND dependency_folders ${folder})
    endif()
  endforeach()
endif()

configure_package_config_file(cmake/voxelize-config.cmake.in package/voxelize-config.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_LIBDIR)
# A project that asks for an earlier version still builds.
write_basic_package_version_file(package/voxelize-config-version.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/DebianPackage.cmake)
endif()
