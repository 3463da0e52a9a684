cmake_minimum_required(VERSION 3.18)
project(salsalab LANGUAGES NONE)

# An installed package carries the course, with the manual and the C that its lessons use.
if(NOT SKBUILD_STATE STREQUAL "editable")
  install(DIRECTORY docs native notebooks DESTINATION salsalab PATTERN ".*" EXCLUDE)
endif()

# Without a compiler the package must still install, minus its C cores.
include(CheckLanguage)
check_language(C)
if(CMAKE_C_COMPILER)
  enable_language(C)
  add_subdirectory(native)
else()
  message(WARNING "No C compiler found: salsalab will have no C cores")
endif()
