sbf_tool(sbf-llc sbf-llc.cpp)
