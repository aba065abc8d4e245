cmake_minimum_required(VERSION 3.20)
project(meter CXX)

find_package(SBF 0.1 REQUIRED)
sbf_add_plugin(Meter Meter.cpp)
