//===- RuleCheck.h - Hands a rule's instances to Python ---------*- C++ -*-===//

#ifndef SBF_PYTHON_NATIVE_RULECHECK_H
#define SBF_PYTHON_NATIVE_RULECHECK_H

#include <pybind11/pybind11.h>

namespace sbf::python {

/// Adds the class `RuleChecker`.
void bindRuleCheck(pybind11::module_ &Native);

} // namespace sbf::python

#endif // SBF_PYTHON_NATIVE_RULECHECK_H
