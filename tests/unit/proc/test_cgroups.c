/* Cgroups' ids and names, in the layouts of v2, v1 and both. */
#include "proc/cgroup_files.h"

#include "proc/cgroup_names.h"
#include "support/testing.h"

#define CONTAINER "4f2a9c01b7de5566778899aabbccddeeff00112233445566778899aabbccddee"

#define MIXED_MOUNTS                                                                               \
    "21 1 8:2 / / rw,relatime shared:1 - ext4 /dev/sda2 rw\n"                                      \
    "30 21 0:26 / /sys/fs/cgroup rw - tmpfs tmpfs ro\n"                                            \
    "31 30 0:27 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"                            \
    "32 30 0:28 / /sys/fs/cgroup/cpu,cpuacct rw shared:4 - cgroup cgroup rw,cpu,cpuacct\n"         \
    "33 30 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw,nsdelegate\n"

static void assert_made(char *made, const char *expected)
{
    assert_string_equal(made, expected);
    free(made);
}

TEST(names_are_short)
{
    static const char *const cases[][2] = {
        {"/", "/"},
        {"/system.slice", "system.slice"},
        {"/system.slice/nginx.service", "nginx"},
        {"/system.slice/docker.service", "docker"},
        {"/user.slice/app-gnome\\x2dterminal-41.scope", "app-gnome-terminal-41"},
        {"/odd/\\x2", "\\x2"},
        {"/system.slice/docker-" CONTAINER ".scope", "docker 4f2a9c01b7de"},
        {"/docker/" CONTAINER, "docker 4f2a9c01b7de"},
        {"/docker/" CONTAINER "/init.scope", "docker 4f2a9c01b7de/init"},
        {"/machine.slice/libpod-" CONTAINER ".scope", "podman 4f2a9c01b7de"},
        {"/machine.slice/libpod-conmon-" CONTAINER ".scope", "conmon 4f2a9c01b7de"},
        {"/system.slice/nerdctl-" CONTAINER ".scope", "containerd 4f2a9c01b7de"},
        {"/default/" CONTAINER, "container 4f2a9c01b7de"},
        {"/kubepods/burstable", "burstable"},
        {"/kubepods/burstable/pod0d5c1e2f-1111-2222-3333-444455556666", "pod 0d5c1e2f"},
        {"/kubepods.slice/kubepods-pod0d5c1e2f_1111_2222_3333_444455556666.slice/"
         "cri-containerd-" CONTAINER ".scope",
         "pod 0d5c1e2f/4f2a9c01b7de"},
    };
    char name[64];

    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_string_equal(cgroup_short_name(name, sizeof name, cases[i][0]), cases[i][1]);
}

TEST(a_path_may_be_typed_in_many_ways)
{
    static const char *const paths[] = {"a/b", "//a/./b/", "/../a/c/../b",
                                        "/sys/fs/cgroup/unified/a/b",
                                        "sys/fs/cgroup/cpu,cpuacct/a/b/"};
    struct cgroup_mounts mounts;

    cgroup_mounts_parse(&mounts, xstrdup(MIXED_MOUNTS));
    for (size_t i = 0; i < LENGTH(paths); i++)
        assert_made(cgroup_id_from_path(&mounts, paths[i]), "/a/b");
    assert_made(cgroup_id_from_path(&mounts, "/sys/fs/cgroup/unified"), "/");
    assert_made(cgroup_id_from_path(&mounts, "/sys/fs/cgroup/unifiedx"), "/sys/fs/cgroup/unifiedx");
    cgroup_mounts_free(&mounts);
}

TEST(a_task_is_in_its_most_telling_cgroup)
{
    struct cgroup_mounts mounts;

    cgroup_mounts_parse(&mounts, xstrdup(MIXED_MOUNTS));
    assert_string_equal(mounts.point[HIERARCHY_CPU], "/sys/fs/cgroup/cpu,cpuacct");
    assert_null(mounts.point[HIERARCHY_PERF_EVENT]);
    assert_made(cgroup_id_from_lines(&mounts, "3:cpuset:/not/this\n2:cpu,cpuacct:/a:b\n0::/"),
                "/a:b");
    assert_made(cgroup_id_from_lines(&mounts, "2:cpu,cpuacct:/a\n0::/a/b"), "/a/b");
    assert_null(cgroup_id_from_lines(&mounts, "garbage\n3:cpuset:/a"));
    cgroup_mounts_free(&mounts);
}

TEST(in_a_container_ids_start_at_its_mount)
{
    struct cgroup_mounts mounts;

    cgroup_mounts_parse(&mounts, xstrdup("9 1 0:2 /box /sys/fs/cgroup ro - cgroup2 none rw"));
    assert_made(cgroup_id_from_lines(&mounts, "0::/box"), "/");
    assert_made(cgroup_id_from_lines(&mounts, "0::/box/job"), "/job");
    cgroup_mounts_free(&mounts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_short),
        cmocka_unit_test(a_path_may_be_typed_in_many_ways),
        cmocka_unit_test(a_task_is_in_its_most_telling_cgroup),
        cmocka_unit_test(in_a_container_ids_start_at_its_mount),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
