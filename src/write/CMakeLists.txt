find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)

# Blosc 1 installs no CMake package.
find_path(BLOSC_INCLUDE_DIR blosc.h REQUIRED)
find_library(BLOSC_LIBRARY blosc REQUIRED)

voxelize_add_component(write
  SOURCES
    binvox.cpp colors.cpp deflate.cpp dense.cpp formats.cpp json.cpp nrrd.cpp nvdb.cpp obj.cpp
    output_files.cpp palette.cpp pieces.cpp ply.cpp png.cpp png_image.cpp preview.cpp
    preview_canvas.cpp preview_view.cpp raw.cpp sparse.cpp staging.cpp vdb.cpp vdb_grids.cpp
    vdb_tree.cpp vox.cpp vti.cpp write.cpp
  LIBRARIES ${BLOSC_LIBRARY} ZLIB::ZLIB)
target_link_libraries(voxelize_write PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(voxelize_write SYSTEM PRIVATE ${BLOSC_INCLUDE_DIR})
