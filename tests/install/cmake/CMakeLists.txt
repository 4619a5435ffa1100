cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

find_package(lanekit 999 QUIET)
if(lanekit_FOUND)
  message(FATAL_ERROR "lanekit ${lanekit_VERSION} passes for a later release")
endif()
find_package(lanekit 0.1 REQUIRED)

add_executable(shared main.cpp)
target_link_libraries(shared lanekit::lanekit)

add_executable(static main.cpp)
target_link_libraries(static lanekit::static)
