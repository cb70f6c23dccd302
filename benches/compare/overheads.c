// The kernels of overheads.rs and graphs.rs, for CUDA and PoCL.

KERNEL link(GLOBAL float* out, GLOBAL const float* a, int n) {
    int i = GLOBAL_X;
    if (i < n) out[i] = 0.5f * out[i] + a[i];
}

KERNEL assign(GLOBAL float* out, GLOBAL const float* a, int n) {
    int i = GLOBAL_X;
    if (i < n) out[i] = a[i];
}

KERNEL tick(GLOBAL unsigned* count) {
    if (GLOBAL_X == 0) count[0] += 1;
}
