/* Put before every file that MinGW's GCC compiles, with -include. That compiler spills AVX
   registers with aligned moves, to a stack that it may not have aligned. These macros do what
   -muse-unaligned-vector-move does, and need no recent assembler. */
#pragma GCC system_header
#if !defined(__clang__) && !defined(__ASSEMBLER__)
#define SALSALAB_SWAP(old, new) ".macro " #old " all:vararg\n" #new " \\all\n.endm\n"
__asm__(".ifndef .Lunaligned\n.set .Lunaligned, 1\n" /* -flto joins several files into one */
        SALSALAB_SWAP(vmovaps, vmovups) SALSALAB_SWAP(vmovapd, vmovupd)
        SALSALAB_SWAP(vmovdqa, vmovdqu) SALSALAB_SWAP(vmovdqa32, vmovdqu32)
        SALSALAB_SWAP(vmovdqa64, vmovdqu64) ".endif");
#endif
