// The C maths library. What is not an instruction or two calls the target's device library.
//
// All of it is declared, in std as well, before any system header is read. Otherwise the constexpr
// overloads of <cmath> would count as device functions, and std::sin would be the rough instruction.
#pragma once

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())

#define __WB_STD(name) namespace std { using ::name; }
// Integer and mixed arguments count as double.
#define __WB_PROMOTE_1(name) \
  template <class A, class = __WB_IF(__is_integral(A))> __WB_BUILTIN auto name(A x) { return name((double)x); }
#define __WB_PROMOTE_2(name) \
  template <class A, class B, class = __WB_IF(__is_arithmetic(A) && __is_arithmetic(B))> \
  __WB_BUILTIN auto name(A x, B y) { return name((double)x, (double)y); }
#define __WB_FORMS_1(name, single, twice) \
  __WB_BUILTIN auto name##f(float x) -> decltype(single(x)) { return single(x); } \
  __WB_BUILTIN auto name(float x) -> decltype(single(x)) { return single(x); } \
  __WB_BUILTIN auto name(double x) -> decltype(twice(x)) { return twice(x); } \
  __WB_PROMOTE_1(name)
#define __WB_FORMS_2(name, single, twice) \
  __WB_BUILTIN float name##f(float x, float y) { return single(x, y); } \
  __WB_BUILTIN float name(float x, float y) { return single(x, y); } \
  __WB_BUILTIN double name(double x, double y) { return twice(x, y); } \
  __WB_PROMOTE_2(name)
#define __WB_DECLARE(name, Single, Twice, singles, twices) \
  extern "C" __device__ Single __WB_LIBRARY_F32(name) singles; \
  extern "C" __device__ Twice __WB_LIBRARY_F64(name) twices;

#define __WB_UNARY(name) __WB_FORMS_1(name, __builtin_##name##f, __builtin_##name) __WB_STD(name) __WB_STD(name##f)
#define __WB_BINARY(name) __WB_FORMS_2(name, __builtin_##name##f, __builtin_##name) __WB_STD(name) __WB_STD(name##f)
#define __WB_CALL_1(name) \
  __WB_DECLARE(name, float, double, (float), (double)) \
  __WB_FORMS_1(name, __WB_LIBRARY_F32(name), __WB_LIBRARY_F64(name)) __WB_STD(name) __WB_STD(name##f)
#define __WB_CALL_2(name) \
  __WB_DECLARE(name, float, double, (float, float), (double, double)) \
  __WB_FORMS_2(name, __WB_LIBRARY_F32(name), __WB_LIBRARY_F64(name)) __WB_STD(name) __WB_STD(name##f)
// Functions outside standard C++, which users often define themselves.
#define __WB_EXTRA(name, inLibrary, singles, twices, arguments) \
  __WB_DECLARE(inLibrary, float, double, singles, twices) \
  __WB_WEAK float name##f singles { return __WB_LIBRARY_F32(inLibrary) arguments; } \
  __WB_WEAK float name singles { return __WB_LIBRARY_F32(inLibrary) arguments; } \
  __WB_WEAK double name twices { return __WB_LIBRARY_F64(inLibrary) arguments; }
#define __WB_EXTRA_1(name) __WB_EXTRA(name, name, (float x), (double x), (x)) __WB_PROMOTE_1(name)
#define __WB_EXTRA_3(name, inLibrary) \
  __WB_EXTRA(name, inLibrary, (float x, float y, float z), (double x, double y, double z), (x, y, z))
#define __WB_EXTRA_4(name, inLibrary) \
  __WB_EXTRA(name, inLibrary, (float x, float y, float z, float w), (double x, double y, double z, double w), (x, y, z, w))

__WB_UNARY(sqrt) __WB_UNARY(fabs) __WB_UNARY(floor) __WB_UNARY(ceil) __WB_UNARY(trunc) __WB_UNARY(rint) __WB_UNARY(round)
__WB_UNARY(nearbyint) __WB_BINARY(fmin) __WB_BINARY(fmax) __WB_BINARY(copysign)

__WB_CALL_1(tan) __WB_CALL_1(asin) __WB_CALL_1(acos) __WB_CALL_1(atan)
__WB_CALL_1(sinh) __WB_CALL_1(cosh) __WB_CALL_1(tanh) __WB_CALL_1(asinh) __WB_CALL_1(acosh) __WB_CALL_1(atanh)
__WB_CALL_1(expm1) __WB_CALL_1(log1p) __WB_CALL_1(cbrt) __WB_CALL_1(erf) __WB_CALL_1(erfc) __WB_CALL_1(lgamma) __WB_CALL_1(tgamma)
__WB_CALL_2(pow) __WB_CALL_2(atan2) __WB_CALL_2(fmod) __WB_CALL_2(remainder) __WB_CALL_2(hypot) __WB_CALL_2(fdim) __WB_CALL_2(nextafter)

// What the code generator for AMD expands itself, as in the HIP header of the same clang.
#define __WB_SINGLE(name, single) \
  __WB_DECLARE(name, float, double, (float), (double)) \
  __WB_FORMS_1(name, single, __WB_LIBRARY_F64(name)) __WB_STD(name) __WB_STD(name##f)
#if defined(__AMDGCN__) && __clang_major__ >= 23
#define __WB_LOG(name) __WB_SINGLE(name, __builtin_##name##f)
// Sources call the library's own names too, which ROCm's headers declare.
#define __WB_EXPANDED(name) __WB_DECLARE(name, float, double, (float), (double)) __WB_UNARY(name)
__WB_EXPANDED(exp) __WB_EXPANDED(exp2) __WB_EXPANDED(logb) __WB_LOG(log10)
#elif defined(__AMDGCN__)
#define __WB_LOG __WB_CALL_1
__WB_SINGLE(exp, __builtin_expf) __WB_SINGLE(exp2, __builtin_exp2f) __WB_CALL_1(logb) __WB_SINGLE(log10, __builtin_log10f)
#else
#define __WB_LOG __WB_CALL_1
__WB_CALL_1(exp) __WB_CALL_1(exp2) __WB_CALL_1(logb) __WB_CALL_1(log10)
#endif
// hipcc's -ffast-math makes sinf, cosf and log2f the bare instructions.
#if defined(__AMDGCN__) && (defined(__FAST_MATH__) || defined(__CLANG_GPU_APPROX_TRANSCENDENTALS__))
__WB_SINGLE(sin, __wb_sin) __WB_SINGLE(cos, __wb_cos) __WB_SINGLE(log2, __wb_log2) __WB_SINGLE(log, __builtin_logf)
#else
__WB_CALL_1(sin) __WB_CALL_1(cos) __WB_LOG(log2) __WB_LOG(log)
#endif

__WB_EXTRA_1(exp10) __WB_EXTRA_1(rcbrt) __WB_EXTRA_1(sinpi) __WB_EXTRA_1(cospi) __WB_EXTRA_1(erfinv) __WB_EXTRA_1(erfcinv)
__WB_EXTRA_1(erfcx) __WB_EXTRA_1(j0) __WB_EXTRA_1(j1) __WB_EXTRA_1(y0) __WB_EXTRA_1(y1)
__WB_EXTRA(rhypot, rhypot, (float x, float y), (double x, double y), (x, y))
#if defined(__AMDGCN__)
__WB_EXTRA(normcdf, ncdf, (float x), (double x), (x)) __WB_EXTRA(normcdfinv, ncdfinv, (float x), (double x), (x))
__WB_EXTRA(cyl_bessel_i0, i0, (float x), (double x), (x)) __WB_EXTRA(cyl_bessel_i1, i1, (float x), (double x), (x))
__WB_EXTRA_3(norm3d, len3) __WB_EXTRA_3(rnorm3d, rlen3) __WB_EXTRA_4(norm4d, len4) __WB_EXTRA_4(rnorm4d, rlen4)
#define __WB_LDEXP_F32 __builtin_ldexpf
#define __WB_LDEXP_F64 __builtin_ldexp
#define __WB_FREXP_F32 __builtin_frexpf
#define __WB_FREXP_F64 __builtin_frexp
#define __WB_PRIVATE __attribute__((address_space(5)))
__WB_EXTRA(powi, pown, (float x, int n), (double x, int n), (x, n))
__WB_DECLARE(sincos, float, double, (float, __WB_PRIVATE float*), (double, __WB_PRIVATE double*))
__WB_DECLARE(sincospi, float, double, (float, __WB_PRIVATE float*), (double, __WB_PRIVATE double*))
#define __WB_SINCOS(name, T, BITS) T cosine; *s = __WB_LIBRARY_##BITS(name)(x, (__WB_PRIVATE T*)&cosine), *c = cosine;
extern "C" __device__ _Float16 __ocml_pown_f16(_Float16, int);
template <class H, __WB_IF(__is_same(H, _Float16), int) = 0> __WB_BUILTIN H pow(H x, int n) { return __ocml_pown_f16(x, n); }
#else
__WB_EXTRA_1(normcdf) __WB_EXTRA_1(normcdfinv) __WB_EXTRA_1(cyl_bessel_i0) __WB_EXTRA_1(cyl_bessel_i1)
__WB_EXTRA_3(norm3d, norm3d) __WB_EXTRA_3(rnorm3d, rnorm3d) __WB_EXTRA_4(norm4d, norm4d) __WB_EXTRA_4(rnorm4d, rnorm4d)
__WB_DECLARE(ldexp, float, double, (float, int), (double, int))
__WB_DECLARE(frexp, float, double, (float, int*), (double, int*))
#define __WB_LDEXP_F32 __nv_ldexpf
#define __WB_LDEXP_F64 __nv_ldexp
#define __WB_FREXP_F32 __nv_frexpf
#define __WB_FREXP_F64 __nv_frexp
#define __WB_PRIVATE
__WB_EXTRA(powi, powi, (float x, int n), (double x, int n), (x, n))
__WB_DECLARE(sincos, void, void, (float, float*, float*), (double, double*, double*))
__WB_DECLARE(sincospi, void, void, (float, float*, float*), (double, double*, double*))
#define __WB_SINCOS(name, T, BITS) __WB_LIBRARY_##BITS(name)(x, s, c);
#endif

// Whether x is denormal or negative. It is never so where the function flushes denormals, which LLVM folds.
__WB_BUILTIN bool __wb_needs_scaling(float x) { return __builtin_canonicalizef(FLT_MIN / 2) != 0 && x < FLT_MIN; }
#if defined(__AMDGCN__)
// v_rsq_f32 reads a denormal as zero.
__WB_BUILTIN float __wb_full_rsqrt(float x) {
  bool scaled = __wb_needs_scaling(x);
  float root = __wb_rsqrt(scaled ? x * 0x1p24f : x);
  return scaled ? root * 0x1p12f : root;
}
#else
__WB_BUILTIN float __wb_full_rsqrt(float x) { return __wb_rsqrt(x); }
#endif
__WB_DECLARE(rsqrt, float, double, (float), (double))
__WB_BUILTIN double __wb_full_rsqrt(double x) { return __WB_LIBRARY_F64(rsqrt)(x); }

// Bessel functions of order n, by their recurrence from orders 0 and 1.
template <class T> __WB_BUILTIN T __wb_bessel(int n, T x, T lower, T upper) {
  for (int k = 1; k < n; k++) {
    T next = 2 * k / x * upper - lower;
    lower = upper, upper = next;
  }
  return n == 0 ? lower : upper;
}
// For orders above x that recurrence loses all digits of J, so their ratios come from a continued fraction.
template <class T> __WB_BUILTIN T __wb_bessel_j(int n, T x) {
  int last = n < fabs(x) ? n : (int)fabs(x);
  T result = __wb_bessel(last, x, j0(x), j1(x)), ratio = 0;
  for (int k = n > last ? n + n / 4 + 30 : 0; k > last; k--) {
    ratio = x / (2 * k - x * ratio);
    if (k <= n) result *= ratio;
  }
  return result;
}
template <class T> __WB_BUILTIN T __wb_sum_of_squares(int n, const T* values) {
  T sum = 0;
  for (int i = 0; i < n; i++) sum += values[i] * values[i];
  return sum;
}
__WB_DECLARE(ilogb, int, int, (float), (double))
__WB_FORMS_1(ilogb, __WB_LIBRARY_F32(ilogb), __WB_LIBRARY_F64(ilogb))
__WB_DECLARE(remquo, float, double, (float, float, __WB_PRIVATE int*), (double, double, __WB_PRIVATE int*))

#define __WB_REAL(T, f, BITS) \
  __WB_BUILTIN T fma##f(T x, T y, T z) { return __builtin_elementwise_fma(x, y, z); } \
  __WB_BUILTIN T ldexp##f(T x, int n) { return __WB_LDEXP_##BITS(x, n); } \
  __WB_BUILTIN T scalbn##f(T x, int n) { return __WB_LDEXP_##BITS(x, n); } \
  __WB_BUILTIN T scalbln##f(T x, long n) { return __WB_LDEXP_##BITS(x, n > 9999 ? 9999 : n < -9999 ? -9999 : n); } \
  __WB_BUILTIN T frexp##f(T x, int* n) { return __WB_FREXP_##BITS(x, n); } \
  __WB_BUILTIN T modf##f(T x, T* whole) { *whole = trunc(x); return copysign(__builtin_isinf(x) ? (T)0 : x - trunc(x), x); } \
  __WB_BUILTIN T remquo##f(T x, T y, int* quotient) { \
    int q; \
    T rest = __WB_LIBRARY_##BITS(remquo)(x, y, (__WB_PRIVATE int*)&q); \
    return *quotient = q, rest; \
  } \
  __WB_BUILTIN long lrint##f(T x) { return rint(x); } \
  __WB_BUILTIN long lround##f(T x) { return round(x); } \
  __WB_BUILTIN long long llrint##f(T x) { return rint(x); } \
  __WB_BUILTIN long long llround##f(T x) { return round(x); } \
  __WB_WEAK T rsqrt##f(T x) { return __wb_full_rsqrt(x); } \
  __WB_WEAK void sincos##f(T x, T* s, T* c) { __WB_SINCOS(sincos, T, BITS) } \
  __WB_WEAK void sincospi##f(T x, T* s, T* c) { __WB_SINCOS(sincospi, T, BITS) } \
  __WB_WEAK T jn##f(int n, T x) { return n < 0 ? NAN : __wb_bessel_j(n, x); } \
  __WB_WEAK T yn##f(int n, T x) { return n < 0 ? NAN : __wb_bessel(n, x, y0(x), y1(x)); } \
  __WB_WEAK T norm##f(int n, const T* values) { return sqrt(__wb_sum_of_squares(n, values)); } \
  __WB_WEAK T rnorm##f(int n, const T* values) { return __wb_full_rsqrt(__wb_sum_of_squares(n, values)); }
__WB_REAL(float, f, F32) __WB_REAL(float, , F32) __WB_REAL(double, , F64)
__WB_PROMOTE_1(rsqrt) __WB_PROMOTE_1(lrint) __WB_PROMOTE_1(lround) __WB_PROMOTE_1(llrint) __WB_PROMOTE_1(llround)
template <class A, class B, class C, class = __WB_IF(__is_arithmetic(A) && __is_arithmetic(B) && __is_arithmetic(C))>
__WB_BUILTIN auto fma(A x, B y, C z) {
  if constexpr (__is_same(A, _Float16) && __is_same(A, B) && __is_same(A, C)) return __builtin_elementwise_fma(x, y, z);
  else return __builtin_fma(x, y, z);
}
__WB_BUILTIN float nanf(const char*) { return __builtin_nanf(""); }
__WB_BUILTIN double nan(const char*) { return __builtin_nan(""); }
__WB_WEAK float fdividef(float x, float y) { return x / y; }

// As in HIP and CUDA, a float to a whole power stays a float.
__WB_BUILTIN float pow(float x, int n) { return powif(x, n); }
__WB_BUILTIN double pow(double x, int n) { return powi(x, n); }
__WB_STD(pow)

#define __WB_TEST(name) \
  __WB_BUILTIN bool name(float x) { return __builtin_##name(x); } \
  __WB_BUILTIN bool name(double x) { return __builtin_##name(x); } \
  __WB_PROMOTE_1(name) __WB_STD(name)
__WB_TEST(isnan) __WB_TEST(isinf) __WB_TEST(isfinite) __WB_TEST(isnormal) __WB_TEST(signbit)
#define __WB_OLD_TEST(name, test) __WB_WEAK bool name(double x) { return test(x); } __WB_WEAK bool name##f(float x) { return test(x); }
__WB_OLD_TEST(__isnan, isnan) __WB_OLD_TEST(__isinf, isinf) __WB_OLD_TEST(__finite, isfinite) __WB_OLD_TEST(__signbit, signbit)

#define __WB_ORDER(name) \
  __WB_BUILTIN bool name(float x, float y) { return __builtin_##name(x, y); } \
  __WB_BUILTIN bool name(double x, double y) { return __builtin_##name(x, y); } \
  __WB_PROMOTE_2(name) __WB_STD(name)
__WB_ORDER(isgreater) __WB_ORDER(isgreaterequal) __WB_ORDER(isless) __WB_ORDER(islessequal) __WB_ORDER(islessgreater) __WB_ORDER(isunordered)

// The classes are numbered as in glibc.
__WB_BUILTIN int fpclassify(float x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }
__WB_BUILTIN int fpclassify(double x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }
__WB_STD(fpclassify)

#define __WB_EXTREME(name, op) \
  template <class A, class B, class = __WB_IF(__WB_IS_NUMBER(A) && __WB_IS_NUMBER(B))> \
  __WB_BOTH constexpr auto name(A a, B b) { \
    using T = decltype(a + b); \
    if constexpr (__is_same(T, float)) return __builtin_f##name##f(a, b); \
    else if constexpr (__is_same(T, double)) return __builtin_f##name(a, b); \
    else return (T)a op (T)b ? (T)a : (T)b; \
  } \
  template <class T, class... None, class = __WB_IF(!__WB_IS_NUMBER(T)), class = decltype(*(T*)0 < *(T*)0 ? 0 : 0)> \
  __WB_BUILTIN T name(T a, T b, None...) { return a op b ? a : b; } \
  __WB_WEAK_BOTH unsigned u##name(unsigned a, unsigned b) { return a op b ? a : b; } \
  __WB_WEAK_BOTH long long ll##name(long long a, long long b) { return a op b ? a : b; } \
  __WB_WEAK_BOTH unsigned long long ull##name(unsigned long long a, unsigned long long b) { return a op b ? a : b; }
__WB_EXTREME(min, <) __WB_EXTREME(max, >)

__WB_BUILTIN int abs(int x) { return __builtin_abs(x); }
__WB_BUILTIN long abs(long x) { return __builtin_labs(x); }
__WB_BUILTIN long long abs(long long x) { return __builtin_llabs(x); }
__WB_BUILTIN float abs(float x) { return __builtin_fabsf(x); }
__WB_BUILTIN double abs(double x) { return __builtin_fabs(x); }
__WB_BUILTIN long labs(long x) { return __builtin_labs(x); }
__WB_BUILTIN long long llabs(long long x) { return __builtin_llabs(x); }

namespace std {
using ::abs, ::labs, ::llabs, ::fma, ::fmaf, ::ldexp, ::ldexpf, ::scalbn, ::scalbnf, ::scalbln, ::scalblnf, ::frexp, ::frexpf;
using ::modf, ::modff, ::remquo, ::remquof, ::ilogb, ::ilogbf, ::nan, ::nanf;
using ::lrint, ::lrintf, ::lround, ::lroundf, ::llrint, ::llrintf, ::llround, ::llroundf;
}
