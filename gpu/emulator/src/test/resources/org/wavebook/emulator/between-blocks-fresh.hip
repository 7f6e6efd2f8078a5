// More kernels that synchronise between blocks, to whose mutants no rule of the checks was fitted. Each runs as 4 blocks of 128.

CALLED int spinUntilNot(const int* word, int value) {
  int seen;
  while ((seen = LOAD(word, ACQUIRE)) == value) {}
  return seen;
}

// A sense-reversing barrier, whose last arriver resets the count, around a step of a power iteration.
CALLED void senseBarrier(int* count, int* sense, int mine) {
  __syncthreads();
  if (T == 96) {
    if (ADD(count, 1, ACQ_REL) == 3) {
      __hip_atomic_exchange(count, 0, __ATOMIC_RELAXED, DEVICE);
      STORE(sense, mine, RELEASE);
    } else {
      spinUntilNot(sense, !mine);
    }
  }
  __syncthreads();
}

KERNEL(powerIteration) {
  float* vectors = (float*)WORK;
  vectors[I] = in[I % 256] % 8 + 1;
#pragma nounroll
  for (int step = 0; step < 3; step++) {
    senseBarrier(FLAG(0), FLAG(1), !(step % 2));
    const float* from = vectors + 512 * (step % 2);
    vectors[512 * !(step % 2) + I] = (from[I * 5 % 512] + 2 * from[511 - I]) / from[200];
  }
  out[I] = 100 * vectors[512 + I];
}

// A task graph: whoever brings a task's count of finished inputs to two puts it in a queue, from which the blocks take.
KERNEL(taskGraph) {
  if (T != 10) return;
  int *head = FLAG(0), *tail = FLAG(1), *queue = FLAG(2), *finished = FLAG(3);
  for (int turn; (turn = ADD(head, 1, RELAXED)) < 7;) {
    int task = turn < 4 ? 4 + turn : spinUntilNot(queue + turn - 4, 0);
    out[task] = task >= 4 ? in[task] % 100 : 2 * out[2 * task] - out[2 * task + 1];
    if (task > 1 && ADD(finished + task / 2, 1, ACQ_REL)) STORE(queue + ADD(tail, 1, RELAXED), task / 2, RELEASE);
  }
}

// Transfers between accounts, which take two locks in order.
CALLED void take(int* mutex) {
  while (LOAD(mutex, RELAXED) || __hip_atomic_exchange(mutex, 1, __ATOMIC_ACQUIRE, DEVICE)) {}
}

KERNEL(transfers) {
  if (T % 64 != 63) return;
  int from = I / 64 % 3, to = (from + 1 + B % 2) % 3, amount = in[I / 2] % 50 + 1;
  take(FLAG(min(from, to)));
  take(FLAG(max(from, to)));
  out[4 * from] -= amount, out[4 * to] += amount;
  FENCE(RELEASE);
  __hip_atomic_exchange(FLAG(from), 0, __ATOMIC_RELAXED, DEVICE);
  __hip_atomic_exchange(FLAG(to), 0, __ATOMIC_RELAXED, DEVICE);
}

// Stream-K: three blocks leave partial tiles, and the first adds them to its own as each is ready.
KERNEL(streamK) {
  float x = in[I % 256] % 5;
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  Vector<float, 4> tile = __builtin_amdgcn_mfma_f32_16x16x4f32(x, x + B, Vector<float, 4>{}, 0, 0, 0);
  x = tile[0] + tile[3];
#else
  x = fmaf(x, x + B, in[T] % 3);
#endif
  if (B) {
    WORK[I] = x;
    __syncthreads();
    if (T == 0) STORE(FLAG(B), 1, RELEASE);
    return;
  }
#pragma nounroll
  for (int peer = 3; peer; peer--) {
    if (T == 32 * peer) spinUntilNot(FLAG(peer), 0);
    __syncthreads();
    x += WORK[128 * peer + (T ^ 64)];
  }
  out[T] = x;
}

// Requests and replies: the last block serves the others through a table of handlers.
CALLED long square(long x) { return x * x; }
CALLED long reduce(long x) { return (x << 20) % 1000003; }

KERNEL(remoteCalls) {
  if (T != 0) return;
  long* boxes = (long*)WORK;
  if (B < 3) {
    boxes[2 * B] = in[B] % 1000;
    STORE(FLAG(B), 1 + B % 2, RELEASE);
    spinUntilNot(FLAG(4 + B), 0);
    out[32 * B] = boxes[2 * B + 1] + boxes[2 * B];
    return;
  }
  for (int served = 0, client = 0; served != 7; client = (client + 1) % 3) {
    int kind = served >> client & 1 ? 0 : LOAD(FLAG(client), ACQUIRE);
    if (kind) {
      boxes[2 * client + 1] = (kind == 1 ? square : reduce)(boxes[2 * client]);
      boxes[2 * client] = client;
      STORE(FLAG(4 + client), 1, RELEASE);
      served |= 1 << client;
    }
  }
}

// A merge tree over sorted runs: the right block of each pair hands over, and the left one merges by rank.
CALLED int rank(const int* run, int length, int key) {
  return length == 0 ? 0 : run[length / 2] < key ? length / 2 + 1 + rank(run + length / 2 + 1, length - length / 2 - 1, key) : rank(run, length / 2, key);
}

KERNEL(mergeTree) {
  if (T < 16) WORK[16 * B + T] = 4 * (T * 50 + in[T + B] % 50) + B;
#pragma nounroll
  for (int level = 0, length = 16; level < 2; level++, length *= 2) {
    __syncthreads();
    if (B >> level & 1) {
      if (T == 127) STORE(FLAG(B), 1, RELEASE);
      return;
    }
    if (T == 127) spinUntilNot(FLAG(B + (1 << level)), 0);
    __syncthreads();
    const int* runs = WORK + 64 * level + 16 * B;
    if (T < 2 * length) {
      int key = runs[T];
      (level ? out : WORK + 64 + 16 * B)[T % length + rank(runs + (T < length ? length : 0), length, key)] = key;
    }
  }
}

// A pool of two scratch buffers, which the blocks borrow by setting a bit.
KERNEL(borrowedScratch) {
  __shared__ int slot;
  if (T == 40) {
    int i = B % 2;
    while (__hip_atomic_fetch_or(FLAG(0), 1 << i, __ATOMIC_ACQUIRE, DEVICE) >> i & 1) i ^= 1;
    slot = i;
  }
  __syncthreads();
  int* scratch = WORK + 128 * slot;
  scratch[T] = in[I % 256] + B;
  __syncthreads();
  out[I] = scratch[T % 16 * 8 + T / 16] - scratch[T ^ 127];
  __syncthreads();
  if (T == 80) __hip_atomic_fetch_and(FLAG(0), ~(1 << slot), __ATOMIC_RELEASE, DEVICE);
}

// A layer norm over all blocks: each wave leaves its moments, and every block reads all of them.
KERNEL(gridLayerNorm) {
  __shared__ float mean, scale;
  float x = in[I % 256] % 32, sum = x, squares = x * x;
  sum += __int_as_float(__builtin_amdgcn_mov_dpp(__float_as_int(sum), 0x140, 0xf, 0xf, true));
  for (int d = 1; d < 32; d *= 2) sum += __shfl_xor(sum, d), squares += __shfl_xor(squares, d);
  float* moments = (float*)WORK;
  if (T % 32 == 31) {
    moments[I / 32] = sum / 2, moments[16 + I / 32] = squares;
    ADD(FLAG(0), 1, RELEASE);
  }
  if (T == 70) {
    while (LOAD(FLAG(0), RELAXED) != 16) {}
    __threadfence();
    float a = 0, b = 0;
    for (int i = 0; i < 16; i++) a += moments[i], b += moments[16 + i];
    mean = a / 512, scale = rsqrtf(b / 512 - mean * mean);
  }
  __syncthreads();
  out[I] = 1000 * tanhf((x - mean) * scale);
}

// Read-copy-update: a new version is published by its index, and the old one is wiped once its readers have moved on.
KERNEL(readCopyUpdate) {
  if (T / 4 != 20) return;
  int lane = T % 4;
  if (B == 1) {
    WORK[4 + lane] = in[lane] % 100 + 1;
    if (lane == 0) STORE(FLAG(0), 1, RELEASE);
    while (LOAD(FLAG(1), ACQUIRE) < 3) {}
    WORK[lane] = -1;
  } else {
    int old = WORK[3 - lane], version = spinUntilNot(FLAG(0), 0);
    if (lane == 0) ADD(FLAG(1), 1, RELEASE);
    out[I] = WORK[4 * version + 3 - lane] + old;
  }
}

// A CLH lock among all waves, each of which spins on the node of the one before it.
KERNEL(clhLock) {
  if (T % 64 != 30) return;
  int me = 1 + I / 64, *busy = FLAG(1);
  STORE(busy + me, 1, RELAXED);
  spinUntilNot(busy + __hip_atomic_exchange(FLAG(0), me, __ATOMIC_ACQ_REL, DEVICE), 1);
  double* worst = (double*)out;
  *worst = fmax(*worst, sqrt(in[me] % 1000 + 1.0));
  out[20] += me;
  STORE(busy + me, 0, RELEASE);
}

// An LU panel: the owner of each column scales it, and the later blocks eliminate with it.
KERNEL(pipelinedElimination) {
  __shared__ float pivot;
  float* columns = (float*)WORK;
  float x = in[(T + 37 * B) % 256] % 4 + (T == B ? 20 : 0);
#pragma nounroll
  for (int k = 0; k <= B; k++) {
    if (T == k) pivot = x;
    if (T == 64 && k < B) while (!LOAD(FLAG(k), ACQUIRE)) {}
    __syncthreads();
    if (T > k) x = k < B ? x - pivot * columns[128 * k + T] : x / pivot;
    __syncthreads();
  }
  columns[I] = x;
  out[I] = 1000 * x;
  __syncthreads();
  if (T == 2) STORE(FLAG(B), 1, RELEASE);
}

// Waves reserve room in a log, fill it and commit in the order of their reservations. The last to commit adds it up.
KERNEL(committedLog) {
  if (T % 64 >= 8) return;
  int at = 0;
  if (T % 64 == 0) at = ADD(FLAG(0), 8, RELAXED);
  at = __builtin_amdgcn_readfirstlane(at);
  ((short*)WORK)[at + T % 8] = in[I % 256] % 300;
  while (LOAD(FLAG(1), ACQUIRE) != at) {}
  if (T % 64 == 0) STORE(FLAG(1), at + 8, RELEASE);
  if (at == 56 && T % 64 == 1) {
    int sum = 0;
#pragma nounroll
    for (int i = 0; i < 64; i++) sum += ((short*)WORK)[i];
    out[0] = sum;
  }
}
