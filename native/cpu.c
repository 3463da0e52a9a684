/* cpuid says what the processor can do. That is not enough: the operating system must also
 * save the wide registers when it switches tasks, and xgetbv says whether it does. */
#include "cpu.h"

#define BIT(n) ((uint32_t)1 << (n))

unsigned salsalab_x86_features(uint32_t leaf1_eax, uint32_t leaf1_edx, uint32_t leaf7_ebx,
                               uint32_t xcr0) {
    const uint32_t ymm_saved = BIT(1) | BIT(2);
    const uint32_t zmm_saved = ymm_saved | BIT(5) | BIT(6) | BIT(7);
    unsigned features = 0;
    if (leaf1_edx & BIT(26))
        features |= CPU_SSE2;
    if ((leaf7_ebx & BIT(5)) && (xcr0 & ymm_saved) == ymm_saved)
        features |= CPU_AVX2;
    if ((features & CPU_AVX2) && (leaf7_ebx & BIT(16)) && (xcr0 & zmm_saved) == zmm_saved)
        features |= CPU_AVX512;
    if ((features & CPU_AVX512) && (leaf7_ebx & BIT(21)))
        features |= CPU_IFMA;
    if ((leaf7_ebx & BIT(19)) && (leaf7_ebx & BIT(8)))
        features |= CPU_ADX;
    uint32_t family = (leaf1_eax >> 8 & 0xf) + (leaf1_eax >> 20 & 0xff);
    if (family != 0x1a) /* AMD's Zen 5 */
        features |= CPU_QUICK_VECTORS;
    return features;
}

#ifdef SALSALAB_X86
#include <cpuid.h>

static unsigned detect(void) {
    unsigned eax = 0, ebx, ecx = 0, edx = 0, leaf7_ebx = 0, xcr0 = 0, unused;
    __get_cpuid(1, &eax, &ebx, &ecx, &edx);
    if (ecx & BIT(27)) /* without this bit, xgetbv itself is an illegal instruction */
        __asm__ volatile("xgetbv" : "=a"(xcr0), "=d"(unused) : "c"(0));
    if (__get_cpuid_max(0, 0) >= 7)
        __cpuid_count(7, 0, unused, leaf7_ebx, ecx, ebx);
#ifdef SALSALAB_EMULATE_AVX512
    return salsalab_x86_features(eax, edx, leaf7_ebx, xcr0) | CPU_AVX512 | CPU_IFMA;
#else
    return salsalab_x86_features(eax, edx, leaf7_ebx, xcr0);
#endif
}
#else
static unsigned detect(void) { return 0; }
#endif

/* Kept, because cpuid takes many microseconds in a virtual machine. Threads that race to fill
 * it in all write the same value. */
enum { UNKNOWN = -1 };
static volatile int features = UNKNOWN;

unsigned salsalab_cpu_features(void) {
    if (features == UNKNOWN)
        features = (int)detect();
    return (unsigned)features;
}

void salsalab_mask_cpu_features(unsigned mask) { features = (int)(detect() & mask); }
