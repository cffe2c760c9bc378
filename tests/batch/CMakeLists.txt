voxelize_add_test(batch SOURCES budget_test.cpp crew_test.cpp jobs_test.cpp)
