// The kernels of kernels.rs and lorenz.rs, for CUDA and PoCL.

KERNEL transpose(OUT(float) out, IN(float) m, int n) {
    SHARED float tile[TILE][TILE + 1];
    int tx = THREAD_X, ty = THREAD_Y;
    int top = BLOCK_Y * TILE, left = BLOCK_X * TILE;
    if (top + ty < n && left + tx < n) tile[ty][tx] = m[(top + ty) * n + left + tx];
    SYNC();
    if (left + ty < n && top + tx < n) out[(left + ty) * n + top + tx] = tile[tx][ty];
}

KERNEL csr(OUT(float) y, IN(int) starts, IN(int) columns, IN(float) entries, IN(float) x, int n) {
    int row = GLOBAL_X;
    if (row < n) {
        float sum = 0.0f;
        for (int at = starts[row], end = starts[row + 1]; at < end; at++) sum += entries[at] * x[columns[at]];
        y[row] = sum;
    }
}

KERNEL bitonic(OUT(unsigned) out, IN(unsigned) keys, int n) {
    SHARED unsigned part[GROUP];
    int t = THREAD_X, i = GLOBAL_X;
    part[t] = i < n ? keys[i] : ~0u;
    SYNC();
    for (int size = 2; size <= GROUP; size *= 2) {
        for (int distance = size / 2; distance > 0; distance /= 2) {
            int partner = t ^ distance;
            if (partner > t) {
                unsigned own = part[t], other = part[partner];
                if ((own > other) == ((t & size) == 0)) {
                    part[t] = other;
                    part[partner] = own;
                }
            }
            SYNC();
        }
    }
    if (i < n) out[i] = part[t];
}

KERNEL stencil_3d(OUT(float) out, IN(float) u, int n) {
    int x = GLOBAL_X, y = GLOBAL_Y, z = GLOBAL_Z;
    if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1) {
        int i = (z * n + y) * n + x;
        out[i] = 0.4f * u[i] + 0.1f * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]);
    }
}

KERNEL convolution(OUT(float) out, IN(float) image, IN(float) weights, int n) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x < n && y < n) {
        float sum = 0.0f;
#pragma unroll
        for (int dy = -2; dy <= 2; dy++) {
#pragma unroll
            for (int dx = -2; dx <= 2; dx++) {
                int row = min(max(y + dy, 0), n - 1), col = min(max(x + dx, 0), n - 1);
                sum += weights[(dy + 2) * 5 + dx + 2] * image[row * n + col];
            }
        }
        out[y * n + x] = sum;
    }
}

HELPER float normal(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series = k * (0.31938154f + k * (-0.35656378f + k * (1.7814779f + k * (-1.8212559f + k * 1.3302745f))));
    float tail = 0.3989423f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

HELPER float call_price(float spot, float strike, float years, float rate, float volatility) {
    float spread = volatility * sqrt(years);
    float d = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
    return spot * normal(d) - strike * exp(-rate * years) * normal(d - spread);
}

KERNEL black_scholes(OUT(float) calls, IN(float) spots, IN(float) strikes, IN(float) years, float rate,
                     float volatility, int n) {
    int i = GLOBAL_X;
    if (i < n) calls[i] = call_price(spots[i], strikes[i], years[i], rate, volatility);
}

HELPER float uniform_of(unsigned* state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return (float)(*state >> 8) / 16777216.0f;
}

HELPER unsigned hits_of(unsigned seed, unsigned samples) {
    unsigned state = seed * 2654435761u | 1, hits = 0;
    for (unsigned sample = 0; sample < samples; sample++) {
        float x = uniform_of(&state), y = uniform_of(&state);
        if (x * x + y * y <= 1.0f) hits++;
    }
    return hits;
}

KERNEL monte_carlo(OUT(unsigned) hits, unsigned samples, int n) {
    int i = GLOBAL_X;
    if (i < n) hits[i] = hits_of(i, samples);
}

WARP_KERNEL softmax(OUT(float) out, IN(float) scores, int width) {
    int first = GLOBAL_X / 32 * width, lane = THREAD_X % 32;
    float greatest = -1.0f / 0.0f;
    for (int col = lane; col < width; col += 32) greatest = fmax(greatest, scores[first + col]);
#pragma unroll
    for (int step = 0; step < 5; step++) greatest = fmax(greatest, SHUFFLE_XOR(greatest, 16 >> step));
    float sum = 0.0f;
    for (int col = lane; col < width; col += 32) sum += exp(scores[first + col] - greatest);
#pragma unroll
    for (int step = 0; step < 5; step++) sum += SHUFFLE_XOR(sum, 16 >> step);
    for (int col = lane; col < width; col += 32) out[first + col] = exp(scores[first + col] - greatest) / sum;
}

typedef struct {
    float x, y, z, vx, vy, vz;
} Particle;

HELPER Particle fallen(Particle p, float step) {
    p.vz -= 9.81f * step;
    p.x += p.vx * step;
    p.y += p.vy * step;
    p.z += p.vz * step;
    if (p.z < 0.0f) {
        p.z = -p.z;
        p.vz *= -0.9f;
    }
    return p;
}

KERNEL structs(OUT(Particle) out, IN(Particle) particles, float step, int n) {
    int i = GLOBAL_X;
    if (i < n) out[i] = fallen(particles[i], step);
}

HELPER unsigned steps_to_one(u64 value) {
    unsigned steps = 0;
    while (value != 1) {
        value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        steps++;
    }
    return steps;
}

KERNEL collatz(OUT(unsigned) steps, int n) {
    int i = GLOBAL_X;
    if (i < n) steps[i] = steps_to_one((u64)i + 1);
}

KERNEL scatter(OUT(float) density, IN(float) places, IN(float) charges, int n) {
    int i = GLOBAL_X;
    if (i < n) {
        int cell = (int)places[i];
        float beyond = places[i] - (float)cell;
        ATOMIC_ADD_FLOAT(&density[cell], charges[i] * (1.0f - beyond));
        ATOMIC_ADD_FLOAT(&density[cell + 1], charges[i] * beyond);
    }
}

KERNEL sobel(OUT(unsigned char) edges, IN(unsigned char) image, int n) {
    int x = GLOBAL_X, y = GLOBAL_Y;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
        int i = y * n + x;
        int a = image[i - n - 1], b = image[i - n], c = image[i - n + 1];
        int d = image[i - 1], e = image[i + 1];
        int f = image[i + n - 1], g = image[i + n], h = image[i + n + 1];
        int across = c + 2 * e + h - a - 2 * d - f, down = f + 2 * g + h - a - 2 * b - c;
        edges[i] = min((int)(abs(across) + abs(down)), 255);
    }
}

KERNEL grey(OUT(unsigned char) out, IN(unsigned char) rgb, int n) {
    int i = GLOBAL_X;
    if (i < n) out[i] = (77u * rgb[3 * i] + 150u * rgb[3 * i + 1] + 29u * rgb[3 * i + 2]) >> 8;
}

typedef struct {
    float x, y, z;
} State;

HELPER State plus(State a, State b) {
    State sum = {a.x + b.x, a.y + b.y, a.z + b.z};
    return sum;
}

HELPER State times(State a, float factor) {
    State product = {a.x * factor, a.y * factor, a.z * factor};
    return product;
}

HELPER State slope(State at) {
    State slope = {10.0f * (at.y - at.x), at.x * (28.0f - at.z) - at.y, at.x * at.y - 2.5f * at.z};
    return slope;
}

HELPER State runge_kutta(State at, float step) {
    State a = slope(at);
    State b = slope(plus(at, times(a, step * 0.5f)));
    State c = slope(plus(at, times(b, step * 0.5f)));
    State d = slope(plus(at, times(c, step)));
    return plus(at, times(plus(plus(a, times(plus(b, c), 2.0f)), d), step / 6.0f));
}

KERNEL lorenz(OUT(float) heights, IN(float) starts, float step, unsigned steps, int n) {
    int i = GLOBAL_X;
    if (i < n) {
        State at = {starts[i], 1.0f, 1.0f};
        for (unsigned taken = 0; taken < steps; taken++) at = runge_kutta(at, step);
        heights[i] = at.z;
    }
}

