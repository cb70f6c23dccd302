// One source serves as CUDA and as OpenCL: unchecked, with `int` indices, and free to fuse. The host defines TILE.

#define GROUP 256
#define IN(type) GLOBAL const type* RESTRICT
#define OUT(type) GLOBAL type* RESTRICT

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define KERNEL kernel void
#define WARP_KERNEL __attribute__((intel_reqd_sub_group_size(32))) KERNEL
#define HELPER static inline
#define GLOBAL global
#define SHARED local
#define RESTRICT restrict
#define THREAD_X get_local_id(0)
#define THREAD_Y get_local_id(1)
#define BLOCK_X get_group_id(0)
#define BLOCK_Y get_group_id(1)
#define GLOBAL_X get_global_id(0)
#define GLOBAL_Y get_global_id(1)
#define GLOBAL_Z get_global_id(2)
#define GLOBAL_COUNT get_global_size(0)
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define SYNC_GLOBAL() barrier(CLK_GLOBAL_MEM_FENCE)
#define SHUFFLE_XOR sub_group_shuffle_xor
#define ATOMIC_ADD atomic_add
#define ATOMIC_ADD_FLOAT(place, value) \
    atomic_fetch_add_explicit((volatile global atomic_float*)(place), value, memory_order_relaxed)
#define FLOAT4 (float4)
typedef ulong u64;
#else
#define KERNEL extern "C" __global__ void
#define WARP_KERNEL KERNEL
#define HELPER __device__
#define GLOBAL
#define SHARED __shared__
#define RESTRICT __restrict__
#define THREAD_X threadIdx.x
#define THREAD_Y threadIdx.y
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define GLOBAL_X (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_Y (blockIdx.y * blockDim.y + threadIdx.y)
#define GLOBAL_Z (blockIdx.z * blockDim.z + threadIdx.z)
#define GLOBAL_COUNT (gridDim.x * blockDim.x)
#define SYNC __syncthreads
#define SYNC_GLOBAL __syncthreads
#define SHUFFLE_XOR(value, distance) __shfl_xor_sync(~0u, value, distance)
#define ATOMIC_ADD atomicAdd
#define ATOMIC_ADD_FLOAT atomicAdd
#define FLOAT4 make_float4
typedef unsigned long long u64;
#endif

