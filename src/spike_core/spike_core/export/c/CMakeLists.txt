# In your project, or your Zephyr application:
#
#   add_subdirectory(THIS_FOLDER)
#   target_link_libraries(app PRIVATE spike_model)
#
# The source is then compiled as part of your target, with its flags.
cmake_minimum_required(VERSION 3.13)
project(spike_model C)

add_library(spike_model INTERFACE)
target_sources(spike_model INTERFACE "${CMAKE_CURRENT_LIST_DIR}/spike_model.c")
target_include_directories(spike_model INTERFACE "${CMAKE_CURRENT_LIST_DIR}")
