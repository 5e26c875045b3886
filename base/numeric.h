/* Small arithmetic that host code and both back ends share. */
#ifndef CS_BASE_NUMERIC_H
#define CS_BASE_NUMERIC_H

#include <stdint.h>

#ifdef __CUDACC__
#define CS_INLINE static __host__ __device__ __forceinline__
#else
#define CS_INLINE static inline __attribute__((always_inline, unused))
#endif

#define CS_PI 3.14159265358979323846
#define CS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define CS_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* The layout of float complex, fftwf_complex and cufftComplex. */
typedef struct __attribute__((aligned(8))) {
    float re, im;
} cs_complex;

CS_INLINE cs_complex cs_make_complex(float re, float im) {
    const cs_complex z = {re, im};
    return z;
}

/* Compilers vectorise two float stores, but not the copy of a struct. */
CS_INLINE void cs_store(cs_complex *to, cs_complex value) {
    to->re = value.re;
    to->im = value.im;
}

CS_INLINE cs_complex cs_add(cs_complex a, cs_complex b) {
    return cs_make_complex(a.re + b.re, a.im + b.im);
}

CS_INLINE cs_complex cs_scale(cs_complex a, float factor) {
    return cs_make_complex(a.re * factor, a.im * factor);
}

CS_INLINE cs_complex cs_multiply(cs_complex a, cs_complex b) {
    return cs_make_complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

/* a x conj(b) */
CS_INLINE cs_complex cs_multiply_conjugate(cs_complex a, cs_complex b) {
    return cs_make_complex(a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im);
}

CS_INLINE float cs_power(cs_complex a) {
    return a.re * a.re + a.im * a.im;
}

/* Adds 1 to a counter that threads share, and returns what it held. */
CS_INLINE uint32_t cs_count_up(uint32_t *counter) {
#ifdef __CUDA_ARCH__
    return atomicAdd(counter, 1);
#else
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
#endif
}

/* The least power of two that is at least `count`. */
static inline int64_t cs_round_up_to_power(int64_t count) {
    return count > 1 ? (int64_t)1 << (64 - __builtin_clzll((uint64_t)count - 1)) : 1;
}

CS_INLINE int64_t cs_divide_up(int64_t count, int64_t step) {
    return (count + step - 1) / step;
}

#endif
