# A user's project. With PROFPLUG_URL it fetches profplug, and otherwise finds an installed one.
cmake_minimum_required(VERSION 3.20)
project(consumer C)

if(PROFPLUG_URL)
  include(FetchContent)
  FetchContent_Declare(profplug GIT_REPOSITORY ${PROFPLUG_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(profplug)
else()
  find_package(profplug 0.1 REQUIRED) # an earlier release: a later one must satisfy it
endif()

add_executable(loading app.c)
profplug_instrument(loading OPTIONS exclude=nothing_*)

add_executable(linked app.c)
profplug_instrument(linked LINK_RUNTIME)

add_executable(static app.c)
target_link_options(static PRIVATE -static)
profplug_instrument(static STATIC)
