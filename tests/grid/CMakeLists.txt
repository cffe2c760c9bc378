voxelize_add_test(grid SOURCES fields_test.cpp placement_test.cpp)
