/* What host.c needs from the operating system. */
#ifdef _WIN32
#define NOGDI
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* Left to the C run time, a crash may end with the status of an ordinary exit. */
static LONG CALLBACK end_with_its_code(EXCEPTION_POINTERS *exception) {
    DWORD code = exception->ExceptionRecord->ExceptionCode;
    if (code >> 28 == 0xC) fflush(NULL), TerminateProcess(GetCurrentProcess(), code);
    return EXCEPTION_CONTINUE_SEARCH;
}

static void *load_library(const char *path) {
    AddVectoredExceptionHandler(0, end_with_its_code);
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX); /* nobody would close a dialog */
    void *loaded = LoadLibraryA(path);
    if (!loaded) fprintf(stderr, "Windows cannot load it: error %lu\n", GetLastError());
    return loaded;
}

static void *symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

/* The thread's own clock ticks only 64 times a second, so this is the wall clock. */
static double timed(void (*work)(uint64_t), uint64_t loops) {
    LARGE_INTEGER start, end, rate;
    QueryPerformanceFrequency(&rate);
    QueryPerformanceCounter(&start);
    work(loops);
    QueryPerformanceCounter(&end);
    return (double)(end.QuadPart - start.QuadPart) / (double)rate.QuadPart;
}

#else
#include <dlfcn.h>
#include <sys/resource.h>
#include <time.h>

static void *load_library(const char *path) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    void *loaded = dlopen(path, RTLD_LAZY);
    if (!loaded) fprintf(stderr, "%s\n", dlerror());
    return loaded;
}

static void *symbol(void *library, const char *name) { return dlsym(library, name); }

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static long waits(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
}

/* As in timing.py: without other programs' turns, unless the code itself waits for something. */
static double timed(void (*work)(uint64_t), uint64_t loops) {
    long waits_before = waits();
    double processor = now(CLOCK_THREAD_CPUTIME_ID), wall = now(CLOCK_MONOTONIC);
    work(loops);
    wall = now(CLOCK_MONOTONIC) - wall;
    processor = now(CLOCK_THREAD_CPUTIME_ID) - processor;
    return waits() == waits_before && processor < wall ? processor : wall;
}
#endif
