/* Compiled before anything else, so that the build names what it cannot work with. The Makefile
 * defines WITH_PAPI and WITH_FABRIC. docs/install.md and the Spack recipe state the same versions.
 */
#include <features.h>
#include <hwloc.h>
#include <jansson.h>
#include <mpi.h>
#include <openssl/opensslv.h>

#if defined __GLIBC__ && __GLIBC__ * 100 + __GLIBC_MINOR__ < 228
#error "glibc is too old: headroom needs 2.28 or later"
#endif
#if !defined __clang__ && __GNUC__ < 8
#error "gcc is too old: headroom needs 8 or later"
#endif
#if MPI_VERSION < 3
#error "the MPI library is too old: headroom needs MPI-3"
#endif
#if HWLOC_API_VERSION < 0x20100
#error "hwloc is too old: headroom needs 2.1 or later"
#endif
#if JANSSON_VERSION_HEX < 0x20d00
#error "Jansson is too old: headroom needs 2.13 or later"
#endif
#if OPENSSL_VERSION_NUMBER < 0x10101000
#error "OpenSSL is too old: headroom needs 1.1.1 or later"
#endif

#ifdef WITH_PAPI
#include <papi.h>
#if PAPI_VERSION < PAPI_VERSION_NUMBER(5, 6, 0, 0)
#error "PAPI is too old: headroom needs 5.6 or later, or `make PAPI=no`"
#endif
#endif

#ifdef WITH_FABRIC
#include <rdma/fabric.h>
#if FI_MAJOR_VERSION * 100 + FI_MINOR_VERSION < 109
#error "libfabric is too old: headroom needs 1.9 or later, or `make FABRIC=no`"
#endif
#endif

#define INEXACT                                                                                    \
    "with these CFLAGS a NaN could pass the checks: leave out -Ofast, -ffast-math and the like"
#if defined __FAST_MATH__ || __FINITE_MATH_ONLY__
_Static_assert(0, INEXACT);
#endif

/* Some options define no macro, such as clang's -fno-honor-nans. Under them the optimizer knows the
 * answer to one of these questions without knowing the number. */
void require_exact_arithmetic(double number);
void require_exact_arithmetic(double number)
{
    const int is_nan = __builtin_isnan(number);
    const int is_infinite = __builtin_isinf(number);
    if (__builtin_constant_p(is_nan) || __builtin_constant_p(is_infinite))
        __asm__(".error \"" INEXACT "\"");
}
