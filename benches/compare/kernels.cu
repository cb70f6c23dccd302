// The kernels of kernels.rs as hand-written CUDA: unchecked, with `int` indices, and free to fuse.

#define GROUP 256
#define TILE 16
#define KERNEL extern "C" __global__ void

KERNEL triad(double* __restrict__ a, const double* __restrict__ b, const double* __restrict__ c, double scalar) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = b[i] + scalar * c[i];
}

KERNEL dot(double* __restrict__ sums, const double* __restrict__ a, const double* __restrict__ b, int n) {
    __shared__ double part[GROUP];
    int t = threadIdx.x;
    double sum = 0.0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    part[t] = sum;
    for (int step = GROUP / 2; step > 0; step /= 2) {
        __syncthreads();
        if (t < step) part[t] += part[t + step];
    }
    if (t == 0) sums[blockIdx.x] = part[0];
}

KERNEL matmul(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n) {
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * blockDim.x + tx, y = blockIdx.y * blockDim.y + ty;
    float sum = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        tile_a[ty][tx] = a[y * n + base + tx];
        tile_b[ty][tx] = b[(base + ty) * n + x];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k++) sum += tile_a[ty][k] * tile_b[k][tx];
        __syncthreads();
    }
    c[y * n + x] = sum;
}

KERNEL stencil(float* __restrict__ out, const float* __restrict__ u, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
        int i = y * n + x;
        out[i] = 0.2f * (u[i] + u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
    }
}

KERNEL scan(unsigned* __restrict__ out, const unsigned* __restrict__ values) {
    __shared__ unsigned part[GROUP];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = values[i];
    __syncthreads();
    for (int step = 1; step < GROUP; step *= 2) {
        unsigned left = t >= step ? part[t - step] : 0;
        __syncthreads();
        part[t] += left;
        __syncthreads();
    }
    out[i] = part[t];
}

KERNEL nbody(float4* __restrict__ pulls, const float4* __restrict__ bodies, float softening, int n) {
    __shared__ float4 tile[GROUP];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    float x = bodies[i].x, y = bodies[i].y, z = bodies[i].z;
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int base = 0; base < n; base += GROUP) {
        tile[t] = bodies[base + t];
        __syncthreads();
#pragma unroll 8
        for (int j = 0; j < GROUP; j++) {
            float4 other = tile[j];
            float dx = other.x - x, dy = other.y - y, dz = other.z - z;
            float inverse = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + softening);
            float weight = other.w * inverse * inverse * inverse;
            ax += weight * dx;
            ay += weight * dy;
            az += weight * dz;
        }
        __syncthreads();
    }
    pulls[i] = make_float4(ax, ay, az, 0.0f);
}

KERNEL histogram(unsigned* __restrict__ counts, const unsigned char* __restrict__ bytes, int n) {
    __shared__ unsigned part[GROUP];
    int t = threadIdx.x;
    part[t] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) atomicAdd(&part[bytes[i]], 1);
    __syncthreads();
    atomicAdd(&counts[t], part[t]);
}

KERNEL mandelbrot(unsigned* out, int n, int limit) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float step = 3.0f / n;
    float cr = -2.0f + x * step, ci = -1.5f + y * step;
    float zr = 0.0f, zi = 0.0f;
    int count = 0;
    while (count < limit && zr * zr + zi * zi <= 4.0f) {
        float next = zr * zr - zi * zi + cr;
        zi = 2.0f * zr * zi + ci;
        zr = next;
        count++;
    }
    out[y * n + x] = count;
}

KERNEL gauss(double* m, int n) {
    int row = threadIdx.x, width = n + 1;
    for (int pivot = 0; pivot < n - 1; pivot++) {
        if (row > pivot) {
            double factor = m[row * width + pivot] / m[pivot * width + pivot];
            for (int col = pivot; col < width; col++) m[row * width + col] -= factor * m[pivot * width + col];
        }
        __syncthreads();
    }
}

KERNEL bins(unsigned* __restrict__ counts, const unsigned* __restrict__ keys, int n) {
    __shared__ unsigned local[256];
    local[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&local[keys[i] % 256], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}

KERNEL interior(float* __restrict__ out, const float* __restrict__ u, int n) {
    int x = 1 + blockIdx.x * blockDim.x + threadIdx.x, y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n - 1 && y < n - 1) {
        out[y * n + x] = 0.25f * (u[(y - 1) * n + x] + u[(y + 1) * n + x] + u[y * n + x - 1] + u[y * n + x + 1]);
    }
}

__device__ float warp_sum(float sum) {
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
    return sum;
}

KERNEL shares_of_warp(float* __restrict__ out, const float* __restrict__ values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = values[i] / warp_sum(values[i]);
}

KERNEL shares_of_block(float* __restrict__ out, const float* __restrict__ values) {
    __shared__ float totals[GROUP / 32];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = warp_sum(values[i]);
    if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = sum;
    __syncthreads();
    sum = 0.0f;
    for (int warp = 0; warp < GROUP / 32; warp++) sum += totals[warp];
    out[i] = values[i] / sum;
}

KERNEL link(float* out, const float* a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 0.5f * out[i] + a[i];
}

KERNEL assign(float* out, const float* a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = a[i];
}

KERNEL tick(unsigned* count) {
    if (blockIdx.x * blockDim.x + threadIdx.x == 0) count[0] += 1;
}
