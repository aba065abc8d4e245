sbf_tool(sbf-opt sbf-opt.cpp)
