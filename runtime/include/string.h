/* Byte strings. Nothing here reads past the bytes it is given. */

#ifndef SBF_STRING_H
#define SBF_STRING_H

#include <stddef.h>

void *memcpy(void *__restrict target, const void *__restrict source, size_t n);
void *memmove(void *target, const void *source, size_t n);
void *memset(void *target, int byte, size_t n);
int memcmp(const void *left, const void *right, size_t n);
void *memchr(const void *bytes, int byte, size_t n);

size_t strlen(const char *text);
size_t strnlen(const char *text, size_t limit);
int strcmp(const char *left, const char *right);
int strncmp(const char *left, const char *right, size_t limit);
int strcoll(const char *left, const char *right);

char *strcpy(char *__restrict target, const char *__restrict source);
char *stpcpy(char *__restrict target, const char *__restrict source);
char *strncpy(char *__restrict target, const char *__restrict source, size_t n);
char *strcat(char *__restrict target, const char *__restrict source);
char *strncat(char *__restrict target, const char *__restrict source,
              size_t limit);
size_t strxfrm(char *__restrict target, const char *__restrict source,
               size_t room);
char *strdup(const char *text);
char *strndup(const char *text, size_t limit);

char *strchr(const char *text, int character);
char *strrchr(const char *text, int character);
char *strstr(const char *text, const char *part);
size_t strspn(const char *text, const char *accepted);
size_t strcspn(const char *text, const char *rejected);
char *strpbrk(const char *text, const char *wanted);
char *strtok(char *__restrict text, const char *__restrict separators);
char *strtok_r(char *__restrict text, const char *__restrict separators,
               char **__restrict rest);
char *strerror(int code);

#endif
