voxelize_add_component(modes SOURCES
  advice.cpp distance_recipes.cpp extract.cpp from_array.cpp many.cpp nearest_part.cpp together.cpp part_solids.cpp recipes.cpp run.cpp run_mesh.cpp
  device_choice.cpp run_placed.cpp voxelizer.cpp)
