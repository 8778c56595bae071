# Builds the examples against an installed Fathom:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(FathomExamples C CXX)

find_package(Fathom REQUIRED)

file(GLOB sources *.cc *.c)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE Fathom::fathom)
endforeach()
