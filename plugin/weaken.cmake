# Makes every symbol of OBJECTS weak, in place.
foreach(object IN LISTS OBJECTS)
  execute_process(COMMAND ${OBJCOPY} --weaken --preserve-dates ${object} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
