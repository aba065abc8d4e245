/* Assertions. As the standard asks, each inclusion looks at NDEBUG anew. */

#undef assert

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
/* Logs the condition and its place, and fails the transaction. */
__attribute__((noreturn)) void __sbf_assert_failed(const char *message,
                                                   const char *file, int line);
#define assert(...)                                                            \
  ((__VA_ARGS__) ? (void)0                                                     \
                 : __sbf_assert_failed("assertion failed: " #__VA_ARGS__,      \
                                       __FILE_NAME__, __LINE__))
#endif

#if __STDC_VERSION__ < 202311L && !defined(static_assert)
#define static_assert _Static_assert
#endif
