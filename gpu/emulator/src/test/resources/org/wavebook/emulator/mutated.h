// Stands before each of MutationTest's files. The first 512 words of `out` are results, which no schedule changes.
// The rest starts as zeros, and is work space.
#define KERNEL(name) __global__ void name(const int* in, int* out)
#define CALLED __device__ __noinline__
#define T ((int)threadIdx.x)
#define B ((int)blockIdx.x)
#define I (128 * B + T)
#define FLAG(n) (out + 512 + 32 * (n))
#define WORK (out + 1024)
#define DEVICE __HIP_MEMORY_SCOPE_AGENT
#define GROUP __HIP_MEMORY_SCOPE_WORKGROUP
#define LOAD(p, order) __hip_atomic_load(p, __ATOMIC_##order, DEVICE)
#define STORE(p, value, order) __hip_atomic_store(p, value, __ATOMIC_##order, DEVICE)
#define ADD(p, value, order) __hip_atomic_fetch_add(p, value, __ATOMIC_##order, DEVICE)
#define FENCE(order) __builtin_amdgcn_fence(__ATOMIC_##order, "agent")
template <class E, int N> using Vector = E __attribute__((ext_vector_type(N)));
