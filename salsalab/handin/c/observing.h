/* What an observed program is compiled with. A site is (kind, line, line within a macro). */
struct salsalab_host {
    void (*note)(int kind, unsigned line, unsigned spelt, const void *a, int a_size, const void *b,
                 int b_size, const void *result, int size);
    int (*enter)(int kind, unsigned line, unsigned spelt);
    void (*leave)(int depth);
} salsalab_host __attribute__((common)); /* filled in by the host, which a DLL cannot call by name */

__attribute__((unused)) static void salsalab_leave(int *depth) { salsalab_host.leave(*depth); }

#define SALSALAB_SITE(kind, line, spelt) kind, line, spelt
#define SALSALAB_IS_NUMBER(x) (__builtin_classify_type(x) != 5 && __builtin_classify_type(x) != 8)
#define SALSALAB_NOTE(site, a, b, expression) \
    __auto_type r__ = expression; \
    if (SALSALAB_IS_NUMBER(r__) && SALSALAB_IS_NUMBER(a)) \
        salsalab_host.note(SALSALAB_SITE site, &a, sizeof a, &b, sizeof b, &r__, sizeof r__); \
    r__;

#define SALSALAB_VALUE(site, value) ({ SALSALAB_NOTE(site, r__, r__, value) })
#define SALSALAB_BINARY(site, a, operator, b) \
    ({ __auto_type a__ = a; __auto_type b__ = b; SALSALAB_NOTE(site, a__, b__, a__ operator b__) })
#define SALSALAB_UPDATE(site, a, operator, b) \
    ({ __auto_type b__ = b; __auto_type p__ = &a; __auto_type a__ = *p__; \
       SALSALAB_NOTE(site, a__, b__, (*p__ operator b__)) })
#define SALSALAB_LANES(site, f, a, b) \
    ({ __auto_type a__ = a; __auto_type b__ = b; SALSALAB_NOTE(site, a__, b__, f(a__, b__)) })
/* The distance may have to be a constant, so it is written twice. */
#define SALSALAB_SHIFT(site, f, a, n) \
    ({ __auto_type a__ = a; __auto_type n__ = n; SALSALAB_NOTE(site, a__, n__, f(a__, n)) })
#define SALSALAB_MEMORY(site, p, n) salsalab_host.note(SALSALAB_SITE site, p, n, p, n, p, n)
#define SALSALAB_ARRAY(site, array) SALSALAB_MEMORY(site, array, sizeof array)
#define SALSALAB_COPY(site, f, to, from, size) \
    ({ __auto_type n__ = size; void *p__ = __builtin_memmove(to, from, n__); \
       SALSALAB_MEMORY(site, p__, n__); p__; })
#define SALSALAB_CALL(site, call) \
    ({ int d__ __attribute__((cleanup(salsalab_leave))) = salsalab_host.enter(SALSALAB_SITE site); \
       call; })
