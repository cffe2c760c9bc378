// Comes before glibc's header of this name in .cu files. From 2.41 on, that declares C23's cospi,
// sinpi and rsqrt, which CUDA's headers declare differently. Our kernels use nothing of C23.
#undef __GLIBC_USE_IEC_60559_FUNCS_EXT_C23
#define __GLIBC_USE_IEC_60559_FUNCS_EXT_C23 0
#include_next <bits/mathcalls.h>
