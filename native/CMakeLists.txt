cmake_minimum_required(VERSION 3.18)
project(salsalab_native LANGUAGES C)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(salsalab SHARED ${sources})
target_include_directories(salsalab PUBLIC .)
set_target_properties(salsalab PROPERTIES
  C_STANDARD 11 PREFIX "lib" WINDOWS_EXPORT_ALL_SYMBOLS ON)
if(NOT MSVC)
  target_compile_options(salsalab PRIVATE -O2)  # the level that the published figures assume
endif()
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_compile_options(salsalab PRIVATE -include "${CMAKE_CURRENT_SOURCE_DIR}/mingw.h")
  if(CMAKE_C_COMPILER_VERSION VERSION_LESS 10)  # its unwind tables cannot name AVX-512's registers
    target_compile_options(salsalab PRIVATE -fno-asynchronous-unwind-tables)
  endif()
  target_link_options(salsalab PRIVATE -static-libgcc)  # Python does not seek DLLs on the PATH
endif()
install(TARGETS salsalab LIBRARY DESTINATION salsalab RUNTIME DESTINATION salsalab)
