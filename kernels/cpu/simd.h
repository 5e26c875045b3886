/* The files in this folder's subfolders are compiled once for each instruction set, with CS_SIMD
 * set to portable, avx2 or avx512. Wrap every name that they export in CS_VARIANT. */
#ifndef CS_KERNELS_CPU_SIMD_H
#define CS_KERNELS_CPU_SIMD_H

#define CS_JOIN_EXPANDED(name, variant) name##_##variant
#define CS_JOIN(name, variant) CS_JOIN_EXPANDED(name, variant)
#define CS_VARIANT(name) CS_JOIN(name, CS_SIMD)

#endif
