sbf_bitcode(helpers/divide.bc divide.c)
