find_package(CLI11 2 REQUIRED)

# What voxelize-cluster shares with the program: the options and the lines that it prints.
add_library(voxelize_cli_options OBJECT help.cpp messages.cpp respell.cpp settings.cpp
  ../options/option_table.cpp)
voxelize_configure_target(voxelize_cli_options)
target_link_libraries(voxelize_cli_options PRIVATE CLI11::CLI11)
# Optimising CLI11 takes long, and it runs once.
set_source_files_properties(settings.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_executable(voxelize_cli main.cpp progress_bar.cpp ../platform/console.cpp ../platform/process.cpp)
voxelize_configure_target(voxelize_cli)
set_target_properties(voxelize_cli PROPERTIES OUTPUT_NAME voxelize)
if(BUILD_SHARED_LIBS)
  set(library voxelize)
else()
  # Only the components that it needs, so that building it alone takes less time.
  get_property(library GLOBAL PROPERTY voxelize_components)
  list(REMOVE_ITEM library voxelize_openvdb)
  list(APPEND library voxelize_dependencies)
endif()
target_link_libraries(voxelize_cli PRIVATE voxelize_cli_options ${library})
