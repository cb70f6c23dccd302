// The kernels of kernels.rs, for CUDA and PoCL. Without the pragmas, PoCL is several times slower.

KERNEL triad(OUT(double) a, IN(double) b, IN(double) c, double scalar) {
    int i = GLOBAL_X;
    a[i] = b[i] + scalar * c[i];
}

KERNEL triad_guarded(OUT(double) a, IN(double) b, IN(double) c, double scalar, int n) {
    int i = GLOBAL_X;
    if (i < n) a[i] = b[i] + scalar * c[i];
}

KERNEL dot_product(OUT(double) sums, IN(double) a, IN(double) b, int n) {
    SHARED double part[GROUP];
    int t = THREAD_X;
    double sum = 0.0;
    for (int i = GLOBAL_X; i < n; i += GLOBAL_COUNT) sum += a[i] * b[i];
    part[t] = sum;
    for (int step = GROUP / 2; step > 0; step /= 2) {
        SYNC();
        if (t < step) part[t] += part[t + step];
    }
    if (t == 0) sums[BLOCK_X] = part[0];
}

KERNEL matmul(OUT(float) c, IN(float) a, IN(float) b, int n) {
    SHARED float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int tx = THREAD_X, ty = THREAD_Y;
    int x = GLOBAL_X, y = GLOBAL_Y;
    float sum = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        tile_a[ty][tx] = a[y * n + base + tx];
        tile_b[ty][tx] = b[(base + ty) * n + x];
        SYNC();
#pragma unroll
        for (int k = 0; k < TILE; k++) sum += tile_a[ty][k] * tile_b[k][tx];
        SYNC();
    }
    c[y * n + x] = sum;
}

KERNEL matmul_guarded(OUT(float) c, IN(float) a, IN(float) b, int n) {
    SHARED float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int tx = THREAD_X, ty = THREAD_Y;
    int x = GLOBAL_X, y = GLOBAL_Y;
    float sum = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        tile_a[ty][tx] = y < n && base + tx < n ? a[y * n + base + tx] : 0.0f;
        tile_b[ty][tx] = base + ty < n && x < n ? b[(base + ty) * n + x] : 0.0f;
        SYNC();
#pragma unroll
        for (int k = 0; k < TILE; k++) sum += tile_a[ty][k] * tile_b[k][tx];
        SYNC();
    }
    if (y < n && x < n) c[y * n + x] = sum;
}

KERNEL stencil(OUT(float) out, IN(float) u, int n) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
        int i = y * n + x;
        out[i] = 0.2f * (u[i] + u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
    }
}

KERNEL scan(OUT(unsigned) out, IN(unsigned) values) {
    SHARED unsigned part[GROUP];
    int t = THREAD_X, i = GLOBAL_X;
    part[t] = values[i];
    SYNC();
    for (int step = 1; step < GROUP; step *= 2) {
        unsigned left = t >= step ? part[t - step] : 0;
        SYNC();
        part[t] += left;
        SYNC();
    }
    out[i] = part[t];
}

KERNEL nbody(OUT(float4) pulls, IN(float4) bodies, float softening, int n) {
    SHARED float4 tile[GROUP];
    int t = THREAD_X, i = GLOBAL_X;
    float x = bodies[i].x, y = bodies[i].y, z = bodies[i].z;
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int base = 0; base < n; base += GROUP) {
        tile[t] = bodies[base + t];
        SYNC();
#pragma unroll 8
        for (int j = 0; j < GROUP; j++) {
            float4 other = tile[j];
            float dx = other.x - x, dy = other.y - y, dz = other.z - z;
            float inverse = 1.0f / sqrt(dx * dx + dy * dy + dz * dz + softening);
            float weight = other.w * inverse * inverse * inverse;
            ax += weight * dx;
            ay += weight * dy;
            az += weight * dz;
        }
        SYNC();
    }
    pulls[i] = FLOAT4(ax, ay, az, 0.0f);
}

KERNEL histogram(OUT(unsigned) counts, IN(unsigned char) bytes, int n) {
    SHARED unsigned part[GROUP];
    int t = THREAD_X;
    part[t] = 0;
    SYNC();
    for (int i = GLOBAL_X; i < n; i += GLOBAL_COUNT) ATOMIC_ADD(&part[bytes[i]], 1);
    SYNC();
    ATOMIC_ADD(&counts[t], part[t]);
}

KERNEL mandelbrot(OUT(unsigned) out, int n, int limit) {
    int x = GLOBAL_X, y = GLOBAL_Y;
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

KERNEL gauss(GLOBAL double* m, int n) {
    int row = THREAD_X, width = n + 1;
    for (int pivot = 0; pivot < n - 1; pivot++) {
        if (row > pivot) {
            double factor = m[row * width + pivot] / m[pivot * width + pivot];
            for (int col = pivot; col < width; col++) m[row * width + col] -= factor * m[pivot * width + col];
        }
        SYNC_GLOBAL();
    }
}
