voxelize_add_test(write
  SOURCES format_table_test.cpp output_test.cpp palette_test.cpp sample_grids.cpp)

# OpenVDB's own find module changes BUILD_SHARED_LIBS and brings another TBB module.
find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h)
find_library(OPENVDB_LIBRARY openvdb)
if(NOT OPENVDB_INCLUDE_DIR OR NOT OPENVDB_LIBRARY)
  message(STATUS "voxelize: OpenVDB was not found, so the tests that read with it are skipped")
  add_test(NAME openvdb COMMAND sh -c "exit 77")
  set_tests_properties(openvdb PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

find_package(Imath QUIET)
voxelize_add_test(openvdb SOURCES openvdb_test.cpp nanovdb_test.cpp sample_grids.cpp
  LIBRARIES ${OPENVDB_LIBRARY} $<TARGET_NAME_IF_EXISTS:Imath::Imath>)
target_include_directories(openvdb_tests SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
