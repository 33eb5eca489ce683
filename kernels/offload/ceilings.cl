/* The device's own peaks. The host defines REAL, a vector of doubles, and the counts. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* The widest stores go past the cache, where the compiler knows how. */
kernel void copy(global REAL *halves)
{
    const REAL value = halves[get_global_id(0)];
    global REAL *const to = halves + get_global_size(0) + get_global_id(0);
#if __clang_major__ >= 4
    if (vec_step(REAL) == 8) {
        __builtin_nontemporal_store(value, to);
        return;
    }
#endif
    *to = value;
}

/* Independent chains of multiply-adds, whose sum is stored so that none can be left out. */
kernel void flops(global double *out, double factor, double term)
{
    REAL chains[CHAINS];
#pragma unroll
    for (int k = 0; k < CHAINS; k++)
        chains[k] = ((global const REAL *)out)[k];
    for (int i = 0; i < ROUNDS; i++) {
#pragma unroll
        for (int k = 0; k < CHAINS; k++)
            chains[k] = fma(chains[k], (REAL)factor, (REAL)term);
    }
#pragma unroll
    for (int k = 1; k < CHAINS; k++)
        chains[0] += chains[k];
    ((global REAL *)(out + FIRST_SUM))[get_global_id(0)] = chains[0];
}
