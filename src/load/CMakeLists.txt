find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)

voxelize_add_helper(voxelize_vdb_reader vdb_image.cpp SOURCES vdb_main.cpp
  INCLUDES ${OPENVDB_INCLUDE_DIR} LIBRARIES ${OPENVDB_LIBRARY} ${IMATH_LIBRARY})
# The work is in OpenVDB's own library, and its headers take long to optimise.
target_compile_options(voxelize_vdb_reader PRIVATE -O1)

voxelize_add_component(load
  SOURCES
    binvox.cpp canvas.cpp description.cpp flood_signs.cpp image.cpp meta_image.cpp nifti.cpp npy.cpp
    npz.cpp nrrd.cpp read_grid.cpp read_placement.cpp segments.cpp stored_array.cpp vdb.cpp vdb_header.cpp
    vdb_image.cpp vox.cpp
  LIBRARIES ZLIB::ZLIB ${VOXELIZE_ZIP_LIBRARY})
add_dependencies(voxelize_load voxelize_vdb_reader)
target_include_directories(voxelize_load SYSTEM PRIVATE ${VOXELIZE_ZIP_INCLUDE})
target_link_libraries(voxelize_load PRIVATE nlohmann_json::nlohmann_json)
