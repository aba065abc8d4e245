/* Declarations only, so that a library's unused debugging code compiles.
 * There are no streams: a call that remains is an undefined symbol. */

#ifndef SBF_STDIO_H
#define SBF_STDIO_H

#include <stddef.h>

#define EOF (-1)

typedef struct __sbf_file FILE;
extern FILE *stdin, *stdout, *stderr;

int printf(const char *__restrict format, ...);
int fprintf(FILE *__restrict stream, const char *__restrict format, ...);
int sprintf(char *__restrict target, const char *__restrict format, ...);
int snprintf(char *__restrict target, size_t room,
             const char *__restrict format, ...);
int puts(const char *text);
int putchar(int character);
int fputs(const char *__restrict text, FILE *__restrict stream);
int fputc(int character, FILE *stream);
size_t fwrite(const void *__restrict items, size_t size, size_t count,
              FILE *__restrict stream);
int fflush(FILE *stream);

#endif
