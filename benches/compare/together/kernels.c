// The kernels of kernels.rs, for CUDA and PoCL.

KERNEL bins(OUT(unsigned) counts, IN(unsigned) keys, int n) {
    SHARED unsigned part[256];
    part[THREAD_X] = 0;
    SYNC();
    for (int i = GLOBAL_X; i < n; i += GLOBAL_COUNT) ATOMIC_ADD(&part[keys[i] % 256], 1);
    SYNC();
    ATOMIC_ADD(&counts[THREAD_X], part[THREAD_X]);
}

KERNEL interior(OUT(float) out, IN(float) u, int n) {
    int x = 1 + GLOBAL_X, y = 1 + GLOBAL_Y;
    if (x < n - 1 && y < n - 1) {
        out[y * n + x] = 0.25f * (u[(y - 1) * n + x] + u[(y + 1) * n + x] + u[y * n + x - 1] + u[y * n + x + 1]);
    }
}

HELPER float warp_sum(float sum) {
    for (int distance = 16; distance > 0; distance /= 2) sum += SHUFFLE_XOR(sum, distance);
    return sum;
}

WARP_KERNEL shares_of_warp(OUT(float) out, IN(float) values) {
    int i = GLOBAL_X;
    out[i] = values[i] / warp_sum(values[i]);
}

WARP_KERNEL shares_of_block(OUT(float) out, IN(float) values) {
    SHARED float totals[GROUP / 32];
    int i = GLOBAL_X;
    float sum = warp_sum(values[i]);
    if (THREAD_X % 32 == 0) totals[THREAD_X / 32] = sum;
    SYNC();
    sum = 0.0f;
    for (int warp = 0; warp < GROUP / 32; warp++) sum += totals[warp];
    out[i] = values[i] / sum;
}
