# What `cmake --install` copies. The component `package` is the whole of the wheel.

set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
set(package ${site}/sbf)
if(SKBUILD)
  set(package sbf)
endif()

set_target_properties(_native sbf-opt PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS SBF _native sbf-opt DESTINATION ${package} COMPONENT package)
install(DIRECTORY ${SBF_PACKAGE_DIR}/ DESTINATION ${package} COMPONENT package
  PATTERN *.so EXCLUDE PATTERN __pycache__ EXCLUDE)

# Every path is relative to the prefix, so that it can be moved.
set(staged ${PROJECT_BINARY_DIR}/staged)
file(MAKE_DIRECTORY ${staged}/bin ${staged}/lib)
file(CREATE_LINK ../${package}/sbf-opt ${staged}/bin/sbf-opt SYMBOLIC)
file(CREATE_LINK ../${package}/libSBF.so ${staged}/lib/libSBF.so SYMBOLIC)
configure_file(cmake/installed/sbf.in ${staged}/bin/sbf @ONLY)
configure_file(cmake/installed/SBFConfig.cmake.in ${staged}/lib/cmake/SBF/SBFConfig.cmake @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${staged}/lib/cmake/SBF/SBFConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY ${staged}/ DESTINATION . USE_SOURCE_PERMISSIONS)

install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ DESTINATION include/sbf
  FILES_MATCHING REGEX "\\.(h|def|inc|td)$" PATTERN CMakeFiles EXCLUDE)
