/* The POSIX types that portable code uses without a system. */

#ifndef SBF_SYS_TYPES_H
#define SBF_SYS_TYPES_H

#include <stddef.h>
#include <stdint.h>

typedef long ssize_t;
typedef long off_t;

#endif
