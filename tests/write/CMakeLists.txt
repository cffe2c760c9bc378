voxelize_add_test(write
  SOURCES
    format_table_test.cpp nanovdb_test.cpp openvdb_test.cpp output_test.cpp palette_test.cpp
    sample_grids.cpp
  LIBRARIES ${OPENVDB_LIBRARY} ${IMATH_LIBRARY})
target_include_directories(write_tests SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
