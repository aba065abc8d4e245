sbf_library(SBFPlatform)
