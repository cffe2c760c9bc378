voxelize_add_component(cpu SOURCES cpu_backend.cpp for_each.cpp)
