# For a cross compiler the runtime is a build of its own, made by that compiler.
include(ExternalProject)
ExternalProject_Add(profplug_cross_runtime
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  BINARY_DIR ${PROJECT_BINARY_DIR}/runtime
  CMAKE_ARGS -DPROFPLUG_RUNTIME_ONLY=ON -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=${PROFPLUG_GCC}
             -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE} -DPROFPLUG_WERROR=${PROFPLUG_WERROR}
             -DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX}
  INSTALL_COMMAND ${CMAKE_COMMAND} --install <BINARY_DIR> --prefix ${PROJECT_BINARY_DIR}
  BUILD_ALWAYS ON)
install(DIRECTORY ${PROJECT_BINARY_DIR}/runtime/lib/ DESTINATION lib)
