/* On a kernel with pages of 64 KiB, a huge page has 512 MiB. */
#include "tests/unit/fake_root.h"

#include "harness/machine/usage.h"

#include <dlfcn.h>

FILE *fopen(const char *filename, const char *modes)
{
    static char size[] = "536870912\n";
    return strstr(filename, "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size") != NULL
               ? fmemopen(size, strlen(size), "r")
               : ((__typeof__(&fopen))dlsym(RTLD_NEXT, "fopen"))(filename, modes);
}

TEST(a_large_buffer_starts_on_a_huge_page_and_none_is_padded_to_one)
{
    static const int64_t MEBIBYTES[] = {2, 100, 512, 514, 600, 1030};
    struct pages pages[COUNT_OF(MEBIBYTES)];
    for (size_t i = 0; i < COUNT_OF(MEBIBYTES); i++) {
        assert_true(pages_map(&pages[i], MEBIBYTES[i] * MEBI - 1, &(struct error){0}));
        assert_int_equal(pages[i].bytes, MEBIBYTES[i] * MEBI);
        assert_int_equal((uintptr_t)pages[i].data % ((MEBIBYTES[i] < 512 ? 2 : 512) * MEBI), 0);
    }
    for (size_t i = 0; i < COUNT_OF(MEBIBYTES); i++)
        pages_unmap(&pages[i]);
}

TEST(only_memory_that_could_be_a_huge_page_counts_as_asked_for)
{
    put_files(
        *state,
        "proc/self/smaps="
        "ffff00000000-ffff10000000 rw-p\nAnonymous: 262144 kB\nAnonHugePages: 0 kB\nVmFlags: hg\n"
        "ffff30000000-ffff58000000 rw-p\nAnonymous: 655360 kB\nAnonHugePages: 0 kB\nVmFlags: hg\n"
        "ffff60000000-ffffb0000000 rw-p\nAnonymous: 1310720 kB\nAnonHugePages: 524288 kB\nVmFlags: "
        "hg");
    assert_near(usage_huge_pages(*state).asked_bytes, GIBI, 0);
    assert_near(usage_huge_pages(*state).obtained_bytes, 512 * MEBI, 0);
}

int main(void)
{
    return RUN_TESTS(CASE(a_large_buffer_starts_on_a_huge_page_and_none_is_padded_to_one),
                     CASE_WITH_ROOT(only_memory_that_could_be_a_huge_page_counts_as_asked_for));
}
