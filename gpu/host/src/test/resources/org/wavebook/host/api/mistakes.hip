// Each case has one bug, or none. A comment at the end of a line names it for the tests.
#include <cassert>
#include <hip/hip_runtime.h>

__global__ void fill(int* v, int n) { v[threadIdx.x] = n; }
__global__ void copy(int* to, const int* from, int shift) { to[threadIdx.x] = from[(int)threadIdx.x + shift]; }
__global__ void maybe(int* unused, int* v) { v[0] = 1; }
__global__ void overrun(int* v) {
  __shared__ int tile[16];
  volatile int* far = tile;
  far[threadIdx.x * v[1]] = 7;  // overrun
  __syncthreads();
  v[2] = far[v[1]], v[3] = far[63 * v[1]];
}
__global__ void reverse(int* v) {
  extern __shared__ int row[];
  row[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = row[63 - threadIdx.x];
}
struct Span { int* first; };
__global__ void store(Span span) { *span.first = 1; }
__global__ void insist(int n) { printf("n is %d\n", n); assert(n > 5); }
__global__ void hasty(int* v) {
  int x;
  asm volatile("global_load_dword %0, %1, off" : "=v"(x) : "v"(v + 1));
  v[0] = x + 1;
}
__constant__ int table[4];

int main(int, char** argv) {
  auto is = [&](const char* name) { return !strcmp(argv[1], name); };
  int *a, *b, host[128] = {0, 20};
  hipMalloc(&a, 256);  // a
  hipMalloc(&b, 256);  // b
  hipMemcpy(a, host, 256, hipMemcpyHostToDevice);
  if (is("clean")) {
    copy<<<1, 32>>>(b + 32, a + 40, -40);
    copy<<<1, 32>>>(b, a - 1, 1);
    maybe<<<1, 1>>>(host, a);
    fill<<<1, 2048>>>(a, 1);
    if (hipGetLastError() == hipSuccess) return 9;
  }
  if (is("long-copy")) return hipMemcpy(a + 1, host, 256, hipMemcpyHostToDevice);  // long-copy
  if (is("long-fill")) return hipMemset(a + 100, 0, 4);  // long-fill
  if (is("long-symbol")) return hipMemcpyToSymbol(table, host, 20);  // long-symbol
  if (is("direction")) return hipMemcpy(host, a, 4, hipMemcpyHostToDevice);  // direction
  if (is("inner-free")) return hipFree(a + 2);  // inner-free
  if (is("host-free")) return hipFree(host);  // host-free
  if (is("libc-free")) free(a);
  if (is("delete")) hipHostMalloc(&b, 64), delete[] b;  // delete
  if (is("host-pointer")) fill<<<1, 1>>>(host, 1);  // host-pointer
  if (is("refused")) fill<<<1, 2048>>>(a, 1);  // refused
  if (is("no-stream")) {
    hipStream_t stream;
    hipStreamCreate(&stream), hipStreamDestroy(stream);
    fill<<<1, 1, 0, stream>>>(a, 1);  // no-stream
  }
  if (is("member")) store<<<1, 1>>>({host});  // member
  if (is("null")) return hipMemcpy(nullptr, host, 4, hipMemcpyHostToDevice);  // null
  if (is("assert")) fill<<<0, 1>>>(a, 1), insist<<<1, 1>>>(1);  // assert
  if (is("hasty")) return hasty<<<1, 1>>>(a), hasty<<<1, 1>>>(a), hipDeviceSynchronize();
  if (is("unwritten")) copy<<<1, 64>>>(a, b, 0);
  if (is("unsupported")) return hipIpcCloseMemHandle(a) != hipErrorNotSupported;  // unsupported
  if (is("touch")) return a[2] = a[1] + 1, copy<<<1, 1>>>(b, a, 2), hipDeviceSynchronize(), b[0];  // touch
  if (is("small-host")) return hipMemcpy((int*)16, a, 256, hipMemcpyDeviceToHost);  // small-host
  if (is("overrun")) {
    for (int i = 0; i < 3; i++) overrun<<<2, 64>>>(a);
    printf("%d", hipMemcpy(host, a, 16, hipMemcpyDeviceToHost));
    printf(" %d %d\n", host[2], host[3]);
  }
  if (is("no-lds")) reverse<<<1, 64>>>(a);
  if (is("fault")) {
    fill<<<1, 65>>>(a, 1);  // fault
    int first = hipGetLastError(), waited = hipDeviceSynchronize(), later = hipMalloc(&b, 4), last = hipGetLastError();
    printf("%d %d %d %d %d\n", first, waited, later, last, hipGetLastError());
    return 0;
  }
  hipFree(a);  // free
  if (is("double-free")) return hipFree(a);  // double-free
  if (is("freed-copy")) return hipMemcpy(host, a, 4, hipMemcpyDeviceToHost);  // freed-copy
  if (is("freed-launch")) fill<<<1, 1>>>(a, 1);  // freed-launch
}
