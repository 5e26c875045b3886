/* Whether there is a GPU, and whether this program can run on it. */
#include <stdio.h>

#include "kernels/cuda/device.cuh"

namespace {

constexpr int oldest_capability = 75;

__global__ void do_nothing() {
}

/* CUDA writes 12.4 as 12040. */
struct version {
    char text[24];
    explicit version(int number) {
        snprintf(text, sizeof text, "%d.%d", number / 1000, number % 1000 / 10);
    }
};

int driver_version() {
    int number = 0;
    cudaDriverGetVersion(&number);
    return number;
}

cs_status refuse_driver(cudaError_t error, bool *absent) {
    const int driver = driver_version();
    *absent = driver == 0 || error == cudaErrorNoDevice || error == cudaErrorStubLibrary;
    if (*absent)
        return cs_fail(CS_BAD_INPUT,
                       "no usable GPU (%s); check the driver and CUDA_VISIBLE_DEVICES",
                       driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(error));
    if (error == cudaErrorInsufficientDriver)
        return cs_fail(CS_BAD_INPUT,
                       "the NVIDIA driver is for CUDA %s, and this program was built with CUDA %s; "
                       "update the driver or rebuild with an older toolkit",
                       version(driver).text, version(CUDART_VERSION).text);
    return cs_fail(CS_BAD_INPUT,
                   "the NVIDIA driver, for CUDA %s, does not start (%s); see what nvidia-smi says",
                   version(driver).text, cudaGetErrorString(error));
}

cs_status refuse_card(int index, int capability, cudaError_t error) {
    cudaDeviceProp card;
    CS_CUDA_TRY(cudaGetDeviceProperties(&card, index));
    if (capability < oldest_capability)
        return cs_fail(CS_BAD_INPUT,
                       "the %s has compute capability %d.%d, and 7.5 is the least; choose a newer "
                       "card with CUDA_VISIBLE_DEVICES",
                       card.name, card.major, card.minor);
    if (error == cudaErrorUnsupportedPtxVersion)
        return cs_fail(CS_BAD_INPUT,
                       "the NVIDIA driver is for CUDA %s, too old to compile this program's CUDA "
                       "%s code for the %s; update it or rebuild with "
                       "-DCMAKE_CUDA_ARCHITECTURES=%d",
                       version(driver_version()).text, version(CUDART_VERSION).text, card.name,
                       capability);
    return cs_fail(CS_BAD_INPUT,
                   "this build has no code for the %s (compute capability %d.%d); rebuild with "
                   "-DCMAKE_CUDA_ARCHITECTURES=%d",
                   card.name, card.major, card.minor, capability);
}

/* Only faults that last are refused here. Opening the device reports others, such as a full card,
 * so that no passing one sends a search to the CPU. */
cs_status check_card(int index) {
    int major = 0, minor = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, index);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, index);
    const int capability = 10 * major + minor;
    if (capability > 0 && capability < oldest_capability)
        return refuse_card(index, capability, cudaSuccess);
    cudaFuncAttributes attributes;
    cudaError_t error = cudaSetDevice(index);
    if (error == cudaSuccess)
        error = cudaFuncGetAttributes(&attributes, do_nothing);
    cudaGetLastError();
    const bool lacks_code =
        error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction ||
        error == cudaErrorUnsupportedPtxVersion || error == cudaErrorJitCompilerNotFound ||
        error == cudaErrorJitCompilationDisabled;
    return lacks_code ? refuse_card(index, capability, error) : CS_OK;
}

} // namespace

int cs_gpu_count(void) {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

cs_status cs_cuda_check(int gpu_index, bool *absent) {
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess || count == 0)
        return refuse_driver(error == cudaSuccess ? cudaErrorNoDevice : error, absent);
    *absent = false;
    return check_card(gpu_index % count);
}
