file(GLOB_RECURSE modules CONFIGURE_DEPENDS sbf/*.py sbf/*.pyi sbf/py.typed)
sbf_copy(sbf ${SBF_PACKAGE_DIR} ${modules})

# The copy of a module that is gone would still be imported, and installed.
file(GLOB_RECURSE copies RELATIVE ${SBF_PACKAGE_DIR} ${SBF_PACKAGE_DIR}/*.py)
list(FILTER copies EXCLUDE REGEX "^share/|^unchecked/syscalls.py$")
foreach(name ${copies})
  if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/sbf/${name})
    file(REMOVE ${SBF_PACKAGE_DIR}/${name})
  endif()
endforeach()

file(GLOB bindings CONFIGURE_DEPENDS native/*.cpp)
Python_add_library(_native MODULE WITH_SOABI ${bindings})
target_link_libraries(_native PRIVATE pybind11::headers SBF)
target_compile_definitions(_native PRIVATE SBF_VERSION="${PROJECT_VERSION}")

# Commands that work from the build tree, with nothing installed.
function(sbf_launcher name arguments)
  string(CONFIGURE "${ARGN}" shortcut @ONLY)
  file(CONFIGURE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} @ONLY CONTENT [[
#!/bin/sh
export PYTHONPATH="@PROJECT_BINARY_DIR@/python${PYTHONPATH:+:$PYTHONPATH}"
export PATH="$PATH:@CMAKE_RUNTIME_OUTPUT_DIRECTORY@:@LLVM_BIN_DIR@"
@SBF_LAUNCHER_ENVIRONMENT@
@shortcut@
exec "@Python_EXECUTABLE@" @arguments@ "$@"
]])
  file(CHMOD ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

# Nothing is installed that would tell pytest of its plugin.
sbf_launcher(python "" "export PYTEST_PLUGINS=sbf.pytest_plugin")
# Run as a script, so that no file in the working directory hides a module. A plain
# `sbf disasm FILE` would spend most of its time starting Python.
sbf_launcher(sbf "\"${CMAKE_CURRENT_SOURCE_DIR}/../tools/sbf/main.py\""
  [=[[ "$#:$1" != 2:disasm ] || [ ! -f "$2" ] || exec "@CMAKE_RUNTIME_OUTPUT_DIRECTORY@/sbf-disasm" "$2"]=])
sbf_launcher(lit "-c 'from lit.main import main; main()'")
