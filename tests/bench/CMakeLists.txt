find_package(CLI11 REQUIRED)

add_executable(voxelize_bench
  command_rows.cpp cpu_rows.cpp main.cpp openvdb_peer.cpp save_rows.cpp workloads.cpp
  ../support/dirty_meshes.cpp ../support/meshes.cpp ../support/paths.cpp)
voxelize_configure_target(voxelize_bench)
target_include_directories(voxelize_bench PRIVATE ..)
target_include_directories(voxelize_bench SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR})
target_link_libraries(voxelize_bench PRIVATE voxelize CLI11::CLI11 ${OPENVDB_LIBRARY})
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(VOXELIZE_HAS_CUDA)
  target_sources(voxelize_bench PRIVATE
    baseline.cu device_rows.cpp distance_rows.cpp grid_peers.cpp grid_rows.cpp list_rows.cpp point_rows.cpp)
  find_library(MESHOPT_LIBRARY meshoptimizer REQUIRED)
  target_link_libraries(voxelize_bench PRIVATE CUDA::cudart_static ${MESHOPT_LIBRARY})
  voxelize_configure_cuda(voxelize_bench)

  add_executable(voxelize_bench_start start_cuda.cpp)
  target_link_libraries(voxelize_bench_start PRIVATE CUDA::cudart_static)
  add_dependencies(voxelize_bench voxelize_bench_start)
endif()
