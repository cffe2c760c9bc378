find_package(nlohmann_json 3 REQUIRED)
find_package(Threads REQUIRED)

voxelize_add_component(batch
  SOURCES crew.cpp defaults.cpp fingerprint.cpp gathering.cpp grid_input.cpp json.cpp loading.cpp
    naming.cpp operands.cpp plan.cpp protection.cpp run.cpp search.cpp shard.cpp shared_grid.cpp voxelizers.cpp
  LIBRARIES Threads::Threads)
target_link_libraries(voxelize_batch PRIVATE nlohmann_json::nlohmann_json)
