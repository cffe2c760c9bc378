# The code that writes sample files, which the fuzzers share. It uses the readers' libraries.
find_package(ZLIB REQUIRED)
set(sample_file_sources files.cpp files_gltf.cpp files_zlib.cpp)
list(TRANSFORM sample_file_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_library(sample_files STATIC ${sample_file_sources})
voxelize_configure_target(sample_files)
target_compile_options(sample_files PRIVATE -O0)
target_include_directories(sample_files PUBLIC ${CMAKE_CURRENT_LIST_DIR})
target_include_directories(sample_files SYSTEM PRIVATE
  ${VOXELIZE_DRACO_INCLUDE} ${VOXELIZE_MESHOPT_INCLUDE})
target_link_libraries(sample_files PRIVATE
  ZLIB::ZLIB ${VOXELIZE_DRACO_LIBRARY} ${VOXELIZE_MESHOPT_LIBRARY})
