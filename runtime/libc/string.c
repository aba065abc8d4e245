// Strings that end in a zero byte. They are read a byte at a time, because a
// load that reaches past an account's data can fail the transaction.

#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

size_t strlen(const char *text) {
  const char *end = text;
  while (*end)
    ++end;
  return end - text;
}

size_t strnlen(const char *text, size_t limit) {
  const char *end = memchr(text, 0, limit);
  return end ? (size_t)(end - text) : limit;
}

int strcmp(const char *left, const char *right) {
  for (; *left && *left == *right; ++left)
    ++right;
  return (unsigned char)*left - (unsigned char)*right;
}

int strncmp(const char *left, const char *right, size_t limit) {
  for (; limit; --limit, ++left, ++right)
    if (!*left || *left != *right)
      return (unsigned char)*left - (unsigned char)*right;
  return 0;
}

int strncasecmp(const char *left, const char *right, size_t limit) {
  for (; limit; --limit, ++left, ++right) {
    int difference =
        tolower((unsigned char)*left) - tolower((unsigned char)*right);
    if (difference || !*left)
      return difference;
  }
  return 0;
}

int strcasecmp(const char *left, const char *right) {
  return strncasecmp(left, right, SIZE_MAX);
}

int strcoll(const char *left, const char *right) { return strcmp(left, right); }

// Returns the end of the copy.
static char *copyAndTerminate(char *target, const char *source, size_t length) {
  memcpy(target, source, length);
  target[length] = 0;
  return target + length;
}

char *stpcpy(char *restrict target, const char *restrict source) {
  return copyAndTerminate(target, source, strlen(source));
}

char *strcpy(char *restrict target, const char *restrict source) {
  copyAndTerminate(target, source, strlen(source));
  return target;
}

char *strncpy(char *restrict target, const char *restrict source, size_t n) {
  size_t length = strnlen(source, n);
  memcpy(target, source, length);
  memset(target + length, 0, n - length);
  return target;
}

char *strcat(char *restrict target, const char *restrict source) {
  copyAndTerminate(target + strlen(target), source, strlen(source));
  return target;
}

char *strncat(char *restrict target, const char *restrict source,
              size_t limit) {
  copyAndTerminate(target + strlen(target), source, strnlen(source, limit));
  return target;
}

size_t strxfrm(char *restrict target, const char *restrict source,
               size_t room) {
  size_t length = strlen(source);
  if (length < room)
    copyAndTerminate(target, source, length);
  return length;
}

char *strndup(const char *text, size_t limit) {
  size_t length = strnlen(text, limit);
  char *copy = malloc(length + 1);
  if (copy)
    copyAndTerminate(copy, text, length);
  return copy;
}

char *strdup(const char *text) { return strndup(text, SIZE_MAX); }

char *strchr(const char *text, int character) {
  for (; *text != (char)character; ++text)
    if (!*text)
      return NULL;
  return (char *)text;
}

char *strrchr(const char *text, int character) {
  const char *last = NULL;
  do {
    if (*text == (char)character)
      last = text;
  } while (*text++);
  return (char *)last;
}

char *strstr(const char *text, const char *part) {
  for (size_t length = strlen(part); strncmp(text, part, length) != 0; ++text)
    if (!*text)
      return NULL;
  return (char *)text;
}

// Counts the leading characters for which being in `set` equals `inside`.
static size_t countLeading(const char *text, const char *set, int inside) {
  size_t count = 0;
  while (text[count] && (strchr(set, text[count]) != NULL) == inside)
    ++count;
  return count;
}

size_t strspn(const char *text, const char *accepted) {
  return countLeading(text, accepted, 1);
}

size_t strcspn(const char *text, const char *rejected) {
  return countLeading(text, rejected, 0);
}

char *strpbrk(const char *text, const char *wanted) {
  text += strcspn(text, wanted);
  return *text ? (char *)text : NULL;
}

char *strtok_r(char *restrict text, const char *restrict separators,
               char **restrict rest) {
  char *token = text ? text : *rest;
  token += strspn(token, separators);
  char *end = token + strcspn(token, separators);
  *rest = *end ? end + 1 : end;
  if (token == end)
    return NULL;
  if (*end)
    *end = 0;
  return token;
}

char *strtok(char *restrict text, const char *restrict separators) {
  static char *rest;
  return strtok_r(text, separators, &rest);
}

char *strerror(int code) {
  switch (code) {
  case 0:
    return "No error";
  case ENOMEM:
    return "Out of memory";
  case EINVAL:
    return "Invalid argument";
  case EDOM:
    return "Argument outside the domain";
  case ERANGE:
    return "Result out of range";
  case EILSEQ:
    return "Invalid byte sequence";
  default:
    return "Unknown error";
  }
}
