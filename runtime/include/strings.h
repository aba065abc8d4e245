/* The BSD additions to string.h. */

#ifndef SBF_STRINGS_H
#define SBF_STRINGS_H

#include <stddef.h>

int bcmp(const void *left, const void *right, size_t n);
void bzero(void *target, size_t n);
int strcasecmp(const char *left, const char *right);
int strncasecmp(const char *left, const char *right, size_t limit);

#endif
