sbf_resource(. cmake SBFConfig.cmake)
