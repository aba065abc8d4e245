/* Error numbers, with the values that they have on Linux. */

#ifndef SBF_ERRNO_H
#define SBF_ERRNO_H

extern int errno;
#define errno errno

#define ENOMEM 12
#define EINVAL 22
#define EDOM 33
#define ERANGE 34
#define EILSEQ 84

#endif
