find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folder})

nanobind_add_module(voxelize_python NB_SUPPRESS_WARNINGS
  arrays.cpp batch.cpp extract.cpp gpu_array.cpp grid.cpp grid_input.cpp grid_state.cpp interrupt.cpp
  many.cpp mesh.cpp mesh_state.cpp module.cpp operations.cpp placement.cpp shape.cpp threads.cpp
  voxelizer.cpp)
voxelize_configure_target(voxelize_python)
target_link_libraries(voxelize_python PRIVATE voxelize_cli_options voxelize)
# Our copy of the CUDA runtime must not stand in for torch's or cupy's, nor theirs for ours.
target_link_options(voxelize_python PRIVATE LINKER:--exclude-libs,ALL)
if(VOXELIZE_HAS_CUDA)
  set_source_files_properties(gpu_array.cpp PROPERTIES COMPILE_DEFINITIONS VOXELIZE_HAS_CUDA)
  target_link_libraries(voxelize_python PRIVATE CUDA::cudart_static)
endif()

set(package ${PROJECT_BINARY_DIR}/python/voxelize)
set_target_properties(voxelize_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
  install(TARGETS voxelize_python DESTINATION voxelize COMPONENT python)
  install(TARGETS voxelize_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  if(TARGET voxelize_cad)
    install(TARGETS voxelize_cad DESTINATION voxelize COMPONENT python)
    install(TARGETS voxelize_cad DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
    add_dependencies(voxelize_python voxelize_cad)
  endif()
else()
  # With these links the package can be imported from the build folder's python/.
  file(GLOB sources CONFIGURE_DEPENDS voxelize/*.py*)
  file(MAKE_DIRECTORY ${package})
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/voxelize_cad ${package}/voxelize_cad SYMBOLIC)
  foreach(source IN LISTS sources ITEMS ${CMAKE_CURRENT_SOURCE_DIR}/voxelize/py.typed)
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
