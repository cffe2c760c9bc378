voxelize_add_test(compat SOURCES released_api_test.cpp released_openvdb_test.cpp)
target_include_directories(compat_tests SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
