#!/bin/sh
# A program that is another's dependency still asks for a shared library, which nothing reads.
for argument; do
  [ "$previous" != -o ] || : >"$argument"
  previous=$argument
done
