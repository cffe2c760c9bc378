voxelize_add_component(mesh SOURCES checks.cpp copy.cpp merge.cpp mesh.cpp move.cpp subset.cpp
  cut/box_tree.cpp cut/cut.cpp cut/seams.cpp cut/shells.cpp cut/split.cpp)
