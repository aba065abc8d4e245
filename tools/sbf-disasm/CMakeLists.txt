sbf_tool(sbf-disasm sbf-disasm.cpp)
