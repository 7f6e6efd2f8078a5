// Kernels for MutationTest that synchronise within a block. Each runs as one block of 256.

KERNEL(cyclicReduction) {
  __shared__ float a[256], b[256], c[256], d[256];
  a[T] = T ? -1 : 0, b[T] = 4 + in[T] % 3, c[T] = T < 255 ? -1 : 0, d[T] = in[255 - T] % 100;
  for (int step = 1; step < 16; step *= 2) {
    __syncthreads();
    int low = max(T - step, 0), high = min(T + step, 255);
    float p = a[T] / b[low], q = c[T] / b[high];
    float nextA = -a[low] * p, nextC = -c[high] * q;
    float nextB = b[T] - c[low] * p - a[high] * q, nextD = d[T] - d[low] * p - d[high] * q;
    __syncthreads();
    a[T] = nextA, b[T] = nextB, c[T] = nextC, d[T] = nextD;
  }
  out[T] = 1000 * d[T] / b[T];
}

KERNEL(mergeByRank) {
  __shared__ int runs[2][256];
  runs[0][T] = in[T] * 256 + T;
  int from = 0;
#pragma nounroll
  for (int width = 1; width < 256; width *= 2, from ^= 1) {
    __syncthreads();
    int key = runs[from][T], other = (T ^ width) & -width, below = 0;
    for (int half = width; half; half /= 2) if (below + half <= width && runs[from][other + below + half - 1] < key) below += half;
    runs[!from][(T & -2 * width) + T % width + below] = key;
  }
  __syncthreads();
  out[T] = runs[from][T];
}

KERNEL(nearestCentre) {
  __shared__ int sums[4], counts[4], centres[4];
  if (T >= 252) centres[T - 252] = (T - 252) * 250;
  int x = in[T] % 1000, best = 0;
  for (int round = 0; round < 2; round++) {
    if (T / 4 == 20) sums[T % 4] = counts[T % 4] = 0;
    __syncthreads();
    for (int k = 0; k < 4; k++) best = abs(x - centres[k]) < abs(x - centres[best]) ? k : best;
    atomicAdd(&sums[best], x);
    atomicAdd(&counts[best], 1);
    __syncthreads();
    if (T / 4 == 20) centres[T % 4] = sums[T % 4] / max(counts[T % 4], 1);
  }
  __syncthreads();
  out[T] = centres[best];
}

KERNEL(breadthFirst) {
  out[T] = T == 0 ? 0 : -1;
#pragma nounroll
  for (int level = 0; level < 5; level++) {
    __syncthreads();
    bool reached = out[T] < 0 && (out[T / 3] == level || out[in[T] % 256] == level);
    __syncthreads();
    if (reached) out[T] = level + 1;
  }
}

KERNEL(separableBlur) {
  __shared__ unsigned char pixels[16][20];
  __shared__ unsigned short rows[20][16];
  int y = T / 16, x = T % 16;
  pixels[y][x + 2] = in[T];
  if (x < 4) pixels[y][x < 2 ? x : x + 16] = 0;
  if (y > 11) rows[y < 14 ? y - 12 : y + 4][x] = 0;
  __syncthreads();
  int sum = 0;
  for (int k = 0; k < 5; k++) sum += pixels[y][x + k] * (in[k] % 5);
  rows[y + 2][x] = sum;
  __syncthreads();
  sum = 0;
  for (int k = 0; k < 5; k++) sum += rows[y + k][x] * (in[8 + k] % 5);
  out[T] = sum;
}

KERNEL(mailbox) {
  __shared__ int full, letter[8];
  if (T == 255) full = 0;
  __syncthreads();
  for (int i = 0; i < 2; i++) {
    if (T / 8 == 24) {
      while (__hip_atomic_load(&full, __ATOMIC_ACQUIRE, GROUP)) {}
      letter[T % 8] = in[T + 8 * i];
      if (T % 8 == 0) __hip_atomic_store(&full, 1, __ATOMIC_RELEASE, GROUP);
    } else if (T < 8) {
      while (!__hip_atomic_load(&full, __ATOMIC_ACQUIRE, GROUP)) {}
      out[8 * i + T] = letter[7 - T];
      if (T == 0) __hip_atomic_store(&full, 0, __ATOMIC_RELEASE, GROUP);
    }
  }
}

KERNEL(lastWaveSums) {
  __shared__ int done;
  if (T == 100) done = 0;
  __syncthreads();
  if (T % 64 == 0) {
    out[1 + T / 64] = in[T] % 1000;
    if (__hip_atomic_fetch_add(&done, 1, __ATOMIC_ACQ_REL, GROUP) == 3) out[0] = out[1 + T % 64] + out[2 + T % 64] + out[3] + out[4];
  }
}

KERNEL(argumentOfMaximum) {
  __shared__ struct { double value; long index; } best[256];
  best[T] = {sin(in[T] * 0.001) * exp(in[T ^ 5] * 1e-6), T};
  for (int half = 128; half; half /= 2) {
    __syncthreads();
    if (T < half && best[T + half].value > best[T].value) best[T] = best[T + half];
  }
  __syncthreads();
  out[T] = best[0].index + 1000 * best[T].value;
}

KERNEL(knapsack) {
  int worth[64] = {};
  for (int item = 0; item < 3 + in[6] % 2; item++) {
    int weight = in[(T + item) % 256] % 9 + 1, value = in[item] % 50;
    for (int room = 20; room >= weight; room--) worth[room] = max(worth[room], worth[room - weight] + value);
  }
  out[T] = worth[T % 21];
}

__device__ __noinline__ unsigned long long mixed(unsigned long long h, const int* word) {
  h = (h ^ *word) * 0x9e3779b97f4a7c15ull;
  return h ^ h >> (*word % 31 + 1);
}

KERNEL(chainedHashes) {
  __shared__ int words[256];
  unsigned long long h = mixed(T, in + T);
  words[T] = h % 1000003;
  __syncthreads();
  out[T] = mixed(h, words + 255 - T) / (words[T ^ 64] + 1ull);
}

KERNEL(segmentedScan) {
  __shared__ float carries[8];
  float x = log2f(in[T] + 2.f);
  for (int d = 1; d < warpSize; d *= 2) { float below = __shfl_up(x, d); x += T % warpSize >= d ? below : 0; }
  if (T % warpSize == warpSize - 1) carries[T / warpSize] = x;
  __syncthreads();
  for (int w = __builtin_amdgcn_readfirstlane(T / warpSize); w > 0; w--) x += carries[w - 1];
  int bits = x * 16;
  out[T] = bits - __builtin_amdgcn_update_dpp(0, bits, 0x101, 0xf, 0xf, true) + float(_Float16(x) / _Float16(3));
}

KERNEL(attentionTile) {
  __shared__ _Float16 q[256], k[256];
  q[T] = in[T] % 3, k[T] = in[255 - T] % 2;
  __syncthreads();
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  auto rows = (const Vector<_Float16, 4>*)q, columns = (const Vector<_Float16, 4>*)k;
  Vector<float, 16> s = __builtin_amdgcn_mfma_f32_32x32x8f16(rows[T % 64], columns[63 - T % 64], Vector<float, 16>{}, 0, 0, 0);
  Vector<_Float16, 4> p = {_Float16(exp2f(-s[0])), _Float16(exp2f(-s[1])), _Float16(s[2]), _Float16(s[9])};
  Vector<float, 4> o = __builtin_amdgcn_mfma_f32_4x4x4f16(p, rows[T / 4], Vector<float, 4>{}, 0, 0, 0);
  out[T] = 100 * (o[0] + o[3]);
#else
  out[T] = 100 * exp2f(-float(q[T ^ 128] * k[T / 2]));
#endif
}
