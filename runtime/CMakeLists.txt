sbf_resource(. runtime clang.cfg)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h)
sbf_resource(include include ${headers})
