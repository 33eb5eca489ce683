# find_package(intercube) gives intercube::intercube and, if it was built, intercube::fortran.
# Both bring MPI with them, which must be the MPI that the library was built with.
include(CMakeFindDependencyMacro)
find_dependency(MPI)
get_filename_component(_intercube_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET intercube::intercube)
  add_library(intercube::intercube SHARED IMPORTED)
  set_target_properties(intercube::intercube PROPERTIES
    IMPORTED_LOCATION "${_intercube_prefix}/lib/libintercube.so.0"
    INTERFACE_INCLUDE_DIRECTORIES "${_intercube_prefix}/include"
    INTERFACE_LINK_LIBRARIES "$<TARGET_NAME_IF_EXISTS:MPI::MPI_C>;$<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX>")
endif()

if(NOT TARGET intercube::fortran AND TARGET MPI::MPI_Fortran
   AND EXISTS "${_intercube_prefix}/lib/libintercube_fortran.a")
  add_library(intercube::fortran STATIC IMPORTED)
  set_target_properties(intercube::fortran PROPERTIES
    IMPORTED_LOCATION "${_intercube_prefix}/lib/libintercube_fortran.a"
    INTERFACE_LINK_LIBRARIES "intercube::intercube;MPI::MPI_Fortran")
endif()
unset(_intercube_prefix)
