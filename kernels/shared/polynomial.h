#ifndef CS_KERNELS_SHARED_POLYNOMIAL_H
#define CS_KERNELS_SHARED_POLYNOMIAL_H

#include "base/numeric.h"

/* The coefficients are of 1, x, x^2, ... */
CS_INLINE double cs_polynomial(const double *coefficients, int count, double x) {
    double sum = coefficients[count - 1];
#ifndef __CUDACC__
#pragma GCC unroll 16
#endif
    for (int n = count - 2; n >= 0; n--)
        sum = sum * x + coefficients[n];
    return sum;
}

#define CS_POLYNOMIAL(x, ...)                                                                      \
    cs_polynomial((const double[]){__VA_ARGS__}, CS_COUNT_OF(((const double[]){__VA_ARGS__})), x)

#endif
