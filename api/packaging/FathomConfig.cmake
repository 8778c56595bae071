# find_package(Fathom) defines the target Fathom::fathom. Paths are relative to this file, so the tree can move.
include(CMakeFindDependencyMacro)
find_dependency(absl)

if(NOT TARGET Fathom::fathom)
  get_filename_component(_fathom_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(Fathom::fathom SHARED IMPORTED)
  set_target_properties(Fathom::fathom PROPERTIES
    IMPORTED_LOCATION "${_fathom_prefix}/lib/libfathom.so"
    IMPORTED_SONAME libfathom.so
    INTERFACE_INCLUDE_DIRECTORIES "${_fathom_prefix}/include"
    INTERFACE_LINK_LIBRARIES "absl::status;absl::statusor;absl::strings")
  # A project in C alone has no C++ standard to set.
  if(CMAKE_CXX_COMPILER_LOADED)
    set_property(TARGET Fathom::fathom PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_20)
  endif()
  unset(_fathom_prefix)
endif()
