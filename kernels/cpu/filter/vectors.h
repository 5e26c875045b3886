/* Vectors of the instruction set being compiled, and the few operations that C has no sign for. */
#ifndef CS_KERNELS_CPU_FILTER_VECTORS_H
#define CS_KERNELS_CPU_FILTER_VECTORS_H

#include <string.h>

#include "base/numeric.h"

#if defined(__AVX512BW__)
#include <immintrin.h>
#define CS_VECTOR_BYTES 64
#define CS_X86(operation) _mm512_##operation
typedef __m512i cs_x86_integers;
#elif defined(__AVX2__)
#include <immintrin.h>
#define CS_VECTOR_BYTES 32
#define CS_X86(operation) _mm256_##operation
typedef __m256i cs_x86_integers;
#else
#define CS_VECTOR_BYTES 16
#endif

#if defined(__SANITIZE_ADDRESS__)
#define CS_UNROLL _Pragma("GCC unroll 1") /* unrolled checks take minutes to compile */
#elif defined(__clang__)
#define CS_UNROLL _Pragma("unroll")
#else
#define CS_UNROLL _Pragma("GCC unroll 16")
#endif

enum { CS_FLOAT_LANES = CS_VECTOR_BYTES / 4, CS_SHORT_LANES = CS_VECTOR_BYTES / 2 };

typedef float cs_floats __attribute__((vector_size(CS_VECTOR_BYTES)));
typedef int32_t cs_ints __attribute__((vector_size(CS_VECTOR_BYTES)));
typedef int16_t cs_shorts __attribute__((vector_size(CS_VECTOR_BYTES)));

CS_INLINE cs_floats cs_load_floats(const void *from) {
    cs_floats value;
    memcpy(&value, from, sizeof value);
    return value;
}

CS_INLINE cs_floats cs_repeat_float(float value) {
    return value - (cs_floats){0};
}

/* From a word that holds the value twice, which the load unit can repeat without a shuffle. */
CS_INLINE cs_shorts cs_repeat_short(int32_t doubled) {
    return (cs_shorts)(doubled + (cs_ints){0});
}

CS_INLINE int32_t cs_double_short(int value) {
    return (int32_t)((uint16_t)value * 0x10001U);
}

#ifdef CS_X86

/* a x b / 2^15, rounded. */
CS_INLINE cs_shorts cs_times_fixed(cs_shorts a, cs_shorts b) {
    return (cs_shorts)CS_X86(mulhrs_epi16)((cs_x86_integers)a, (cs_x86_integers)b);
}

CS_INLINE cs_shorts cs_max_shorts(cs_shorts a, cs_shorts b) {
    return (cs_shorts)CS_X86(max_epi16)((cs_x86_integers)a, (cs_x86_integers)b);
}

/* b, if either is NaN. */
CS_INLINE cs_floats cs_max_floats(cs_floats a, cs_floats b) {
    return CS_X86(max_ps)(a, b);
}

/* In each block of four: a's even (or odd) lanes, then b's. */
CS_INLINE cs_floats cs_unzip(cs_floats a, cs_floats b, int odd) {
    return odd ? CS_X86(shuffle_ps)(a, b, 0xDD) : CS_X86(shuffle_ps)(a, b, 0x88);
}

/* The inverse of cs_unzip. */
CS_INLINE cs_floats cs_zip(cs_floats a, cs_floats b, int high) {
    return high ? CS_X86(unpackhi_ps)(a, b) : CS_X86(unpacklo_ps)(a, b);
}

/* Past the caches, to an aligned address; cs_end_streaming must follow. */
CS_INLINE void cs_stream_floats(void *to, cs_floats value) {
    CS_X86(stream_ps)(to, value);
}

CS_INLINE void cs_end_streaming(void) {
    _mm_sfence();
}

#else

CS_INLINE cs_shorts cs_times_fixed(cs_shorts a, cs_shorts b) {
    typedef int32_t wide __attribute__((vector_size(2 * CS_VECTOR_BYTES)));
    const wide product = __builtin_convertvector(a, wide) * __builtin_convertvector(b, wide);
    return __builtin_convertvector((product + 0x4000) >> 15, cs_shorts);
}

CS_INLINE cs_shorts cs_max_shorts(cs_shorts a, cs_shorts b) {
    return (a & (a > b)) | (b & ~(a > b));
}

CS_INLINE cs_floats cs_max_floats(cs_floats a, cs_floats b) {
    return (cs_floats)(((cs_ints)a & (a > b)) | ((cs_ints)b & ~(a > b)));
}

CS_INLINE cs_floats cs_unzip(cs_floats a, cs_floats b, int odd) {
    return (cs_floats){a[odd], a[2 + odd], b[odd], b[2 + odd]};
}

CS_INLINE cs_floats cs_zip(cs_floats a, cs_floats b, int high) {
    return (cs_floats){a[2 * high], b[2 * high], a[2 * high + 1], b[2 * high + 1]};
}

CS_INLINE void cs_stream_floats(void *to, cs_floats value) {
    memcpy(to, &value, sizeof value);
}

CS_INLINE void cs_end_streaming(void) {
}

#endif

/* Of two vectors: a's even (or odd) blocks of four, then b's. */
CS_INLINE cs_floats cs_unzip_blocks(cs_floats a, cs_floats b, int odd) {
#if CS_VECTOR_BYTES == 64
    return odd ? _mm512_shuffle_f32x4(a, b, 0xDD) : _mm512_shuffle_f32x4(a, b, 0x88);
#elif CS_VECTOR_BYTES == 32
    return odd ? _mm256_permute2f128_ps(a, b, 0x31)
               : _mm256_insertf128_ps(a, _mm256_castps256_ps128(b), 1);
#else
    return odd ? b : a;
#endif
}

/* One bit for each lane in which a > b. */
CS_INLINE uint32_t cs_lanes_above(cs_shorts a, cs_shorts b) {
#if CS_VECTOR_BYTES == 64
    return _mm512_cmpgt_epi16_mask((__m512i)a, (__m512i)b);
#elif CS_VECTOR_BYTES == 32
    const __m256i above = (__m256i)(a > b);
    return _mm_movemask_epi8(
        _mm_packs_epi16(_mm256_castsi256_si128(above), _mm256_extracti128_si256(above, 1)));
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < CS_SHORT_LANES; lane++)
        bits |= (uint32_t)(a[lane] > b[lane]) << lane;
    return bits;
#endif
}

/* Of CS_FLOAT_LANES vectors. */
CS_INLINE void cs_transpose(cs_floats *rows) {
    CS_UNROLL
    for (int bit = 1; bit < CS_FLOAT_LANES; bit *= 2) {
        CS_UNROLL
        for (int i = 0; i < CS_FLOAT_LANES; i++) {
            if (i & bit)
                continue;
            const cs_floats a = rows[i], b = rows[i + bit];
            rows[i] = bit < 4 ? cs_unzip(a, b, 0) : cs_unzip_blocks(a, b, 0);
            rows[i + bit] = bit < 4 ? cs_unzip(a, b, 1) : cs_unzip_blocks(a, b, 1);
        }
    }
}

/* The sums of the lanes of four vectors. */
CS_INLINE void cs_sum_lanes(const cs_floats *four, float *sums) {
    const cs_floats low = cs_unzip(four[0], four[1], 0) + cs_unzip(four[0], four[1], 1);
    const cs_floats high = cs_unzip(four[2], four[3], 0) + cs_unzip(four[2], four[3], 1);
    cs_floats all = cs_unzip(low, high, 0) + cs_unzip(low, high, 1);
    CS_UNROLL
    for (int lanes = CS_FLOAT_LANES; lanes > 4; lanes /= 2)
        all = cs_unzip_blocks(all, all, 0) + cs_unzip_blocks(all, all, 1);
    memcpy(sums, &all, 4 * sizeof *sums);
}

#endif
