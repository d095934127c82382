#include <ftw.h>
#include <math.h>
#include <stdlib.h>

#include "check.h"
#include "platform/cgroup.h"
#include "platform/file.h"

#define V2_MOUNT "30 24 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNTS(root)                                          \
    "31 24 0:27 " root " /cpuset rw - cgroup cgroup rw,cpuset\n" \
    "32 24 0:28 " root " /cpu rw master:9 - cgroup cgroup rw,cpu,cpuacct\n"

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

// `files` alternates paths and contents, and ends with nullptr.
static double get_quota_from_files(const char *const *files)
{
    char root_directory[] = "/tmp/tidewire-cgroup-XXXXXX";
    assert_non_null(mkdtemp(root_directory));
    for (; *files; files += 2) {
        char path[256];
        snprintf(path, sizeof path, "%s/%s", root_directory, files[0]);
        assert_int_equal(tw_path_create_parents(path), 0);
        assert_int_equal(tw_file_create_private(path, files[1]), 0);
    }
    double quota = tw_get_cgroup_cpu_quota(root_directory);
    assert_int_equal(nftw(root_directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    return quota;
}

#define GET_QUOTA(cgroups, mounts, ...) \
    get_quota_from_files(               \
        (const char *[]){"proc/self/cgroup", cgroups, "proc/self/mountinfo", mounts, __VA_ARGS__, nullptr})

TEST(a_v2_quota_is_divided_by_its_period)
{
    assert_true(GET_QUOTA("0::/\n", V2_MOUNT, "cg/cpu.max", "200000 100000\n") == 2);
    assert_true(GET_QUOTA("0::/a:b\n", V2_MOUNT, "cg/a:b/cpu.max", "25000 50000\n") == 0.5);
}

TEST(the_lowest_quota_of_the_ancestors_applies)
{
    assert_true(GET_QUOTA("0::/a/b/c\n", V2_MOUNT, "cg/a/b/c/cpu.max", "max 100000\n", "cg/a/b/cpu.max",
                          "800000 100000\n", "cg/a/cpu.max", "300000 100000\n", "cg/sibling/cpu.max", "1000 100000\n",
                          "cpu.max", "1000 100000\n") == 3);
    assert_true(GET_QUOTA("4:cpu,cpuacct:/a/b\n", V1_MOUNTS("/"), "cpu/a/b/cpu.cfs_quota_us", "-1\n",
                          "cpu/a/b/cpu.cfs_period_us", "100000\n", "cpu/a/cpu.cfs_quota_us", "150000\n",
                          "cpu/a/cpu.cfs_period_us", "100000\n") == 1.5);
}

TEST(a_hybrid_hierarchy_uses_the_v1_cpu_controller_of_a_mounted_subtree)
{
    assert_true(GET_QUOTA("5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1\n0::/\n", V2_MOUNT V1_MOUNTS("/docker/1"),
                          "cpu/cpu.cfs_quota_us", "400000\n", "cpu/cpu.cfs_period_us", "100000\n",
                          "cpuset/cpu.cfs_quota_us", "1000\n", "cpuset/cpu.cfs_period_us", "100000\n") == 4);
}

TEST(escaped_mount_paths_are_decoded)
{
    assert_true(GET_QUOTA("0::/a\\x2db/c\n", "30 24 0:26 /a\\134x2db /my\\040cg rw - cgroup2 none rw\n",
                          "my cg/c/cpu.max", "200000 100000\n") == 2);
}

TEST(a_mount_that_does_not_contain_the_cgroup_imposes_no_quota)
{
    assert_true(isinf(GET_QUOTA("0::/../other\n", V2_MOUNT, "cg/cpu.max", "200000 100000\n")));
    assert_true(isinf(GET_QUOTA("4:cpu:/docker/12\n", V1_MOUNTS("/docker/1"), "cpu/cpu.cfs_quota_us", "400000\n",
                                "cpu/cpu.cfs_period_us", "100000\n")));
}

TEST(missing_and_malformed_files_impose_no_quota)
{
    assert_true(isinf(get_quota_from_files((const char *[]){nullptr})));
    assert_true(isinf(get_quota_from_files((const char *[]){"proc/self/cgroup", "0::/\n", nullptr})));
    assert_true(isinf(GET_QUOTA("\n0\n0:\n0::/\n", "\n - cgroup2 \n1 2\n", "cg/cpu.max", "200000 100000\n")));
    const char *contents[] = {"", "max 100000\n", "100000\n", "100000 0\n", "-5 100000\n", "text\n"};
    for (size_t i = 0; i < sizeof contents / sizeof *contents; i++)
        assert_true(isinf(GET_QUOTA("0::/\n", V2_MOUNT, "cg/cpu.max", contents[i])));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_v2_quota_is_divided_by_its_period),
        cmocka_unit_test(the_lowest_quota_of_the_ancestors_applies),
        cmocka_unit_test(a_hybrid_hierarchy_uses_the_v1_cpu_controller_of_a_mounted_subtree),
        cmocka_unit_test(escaped_mount_paths_are_decoded),
        cmocka_unit_test(a_mount_that_does_not_contain_the_cgroup_imposes_no_quota),
        cmocka_unit_test(missing_and_malformed_files_impose_no_quota),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
