cmake_minimum_required(VERSION 3.18)
project(salsalab LANGUAGES NONE)

# Lessons read and compile the C sources, so an installed package carries them and the course.
if(NOT SKBUILD_STATE STREQUAL "editable")
  install(DIRECTORY native notebooks DESTINATION salsalab PATTERN ".*" EXCLUDE)
endif()

# Without a compiler the package must still install, minus its C cores.
include(CheckLanguage)
check_language(C)
if(CMAKE_C_COMPILER)
  enable_language(C)
endif()
if(NOT CMAKE_C_COMPILER)
  message(WARNING "No C compiler found: salsalab will have no C cores")
elseif(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 6.3)
  # conda's m2w64-gcc is 5.3, which lacks __get_cpuid_count.
  message(WARNING "GCC before 6.3 is too old: salsalab will have no C cores")
else()
  add_subdirectory(native)
endif()
