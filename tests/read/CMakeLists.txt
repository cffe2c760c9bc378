include(files.cmake)

voxelize_add_test(read
  SOURCES
    reading.cpp quads.cpp
    text_test.cpp formats_test.cpp limits_test.cpp polygon_test.cpp color_test.cpp corpus_test.cpp
    voxels_test.cpp obj_test.cpp stl_test.cpp ply_test.cpp off_test.cpp gltf_test.cpp 3mf_test.cpp
  LIBRARIES sample_files)

# scripts/fuzz builds these. They are named here so that the linter knows their flags.
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ../fuzz/seeds.cpp ../fuzz/targets.cpp)
voxelize_configure_target(fuzz_sources)
target_link_libraries(fuzz_sources PRIVATE sample_files)
