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
  # GCC spills AVX registers with aligned moves, to a stack that it may not have aligned. These
  # macros do what -muse-unaligned-vector-move does, and need no recent assembler.
  set(unaligned "${CMAKE_CURRENT_BINARY_DIR}/unaligned.h")
  file(WRITE "${unaligned}" [[
#define REPLACE(old, new) __asm__(".macro " #old " all:vararg\n" #new " \\all\n.endm");
REPLACE(vmovaps, vmovups) REPLACE(vmovapd, vmovupd)
REPLACE(vmovdqa, vmovdqu) REPLACE(vmovdqa32, vmovdqu32) REPLACE(vmovdqa64, vmovdqu64)
#undef REPLACE
]])
  target_compile_options(salsalab PRIVATE -include "${unaligned}")
  if(CMAKE_C_COMPILER_VERSION VERSION_LESS 10)  # its unwind tables cannot name AVX-512's registers
    target_compile_options(salsalab PRIVATE -fno-asynchronous-unwind-tables)
  endif()
  target_link_options(salsalab PRIVATE -static-libgcc)  # Python does not seek DLLs on the PATH
endif()
install(TARGETS salsalab LIBRARY DESTINATION salsalab RUNTIME DESTINATION salsalab)
