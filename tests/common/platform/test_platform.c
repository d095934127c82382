#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "check.h"
#include "platform/clock.h"
#include "platform/file.h"
#include "platform/process.h"
#include "platform/thread.h"

typedef struct {
    tw_mutex lock;
    tw_condition has_changed;
    int value;
} counter;

static void *increment_counter(void *argument)
{
    counter *shared = argument;
    for (int i = 0; i < 1000; i++) {
        tw_mutex_lock(&shared->lock);
        shared->value++;
        tw_condition_broadcast(&shared->has_changed);
        tw_mutex_unlock(&shared->lock);
    }
    return nullptr;
}

TEST(a_zeroed_mutex_and_condition_synchronise_threads)
{
    counter shared = {};
    tw_thread threads[3] = {};
    for (int i = 0; i < 2; i++)
        assert_int_equal(tw_thread_start(&threads[i], increment_counter, &shared), 0);
    tw_mutex_lock(&shared.lock);
    while (shared.value < 2000)
        assert_true(tw_condition_wait_until(&shared.has_changed, &shared.lock, INFINITY));
    double deadline = tw_get_monotonic_time() + 0.02;
    while (tw_condition_wait_until(&shared.has_changed, &shared.lock, deadline)) {
    }
    assert_at_least(tw_get_monotonic_time(), deadline - 1e-6);
    tw_mutex_unlock(&shared.lock);
    for (int i = 0; i < 3; i++) // the third was never started
        tw_thread_join(&threads[i]);
}

TEST(a_private_file_has_mode_0600_and_is_never_replaced)
{
    char directory[] = "/tmp/tidewire-XXXXXX", parent[64], path[80], text[6] = "";
    assert_non_null(mkdtemp(directory));
    snprintf(parent, sizeof parent, "%s/state", directory);
    snprintf(path, sizeof path, "%s/key", parent);
    assert_int_equal(tw_file_create_private(path, "first"), ENOENT);
    assert_int_equal(tw_path_create_parents(path), 0);
    assert_int_equal(tw_file_create_private(path, "first"), 0);
    assert_int_equal(tw_file_create_private(path, "second"), EEXIST);

    struct stat status;
    assert_true(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);
    FILE *file;
    assert_int_equal(tw_file_open_for_reading(path, &file), 0);
    assert_true(tw_file_read_at(file, 0, text, 5));
    assert_string_equal(text, "first");
    assert_false(tw_file_read_at(file, 1, text, 5));
    fclose(file);
    assert_true(remove(path) == 0 && remove(parent) == 0 && remove(directory) == 0); // so no temporary file remains
}

TEST(a_child_reads_an_in_memory_file_and_reports_its_status)
{
    FILE *file;
    tw_path path;
    tw_child child;
    char line[16];
    assert_int_equal(tw_file_create_in_memory("secret", &file, &path), 0);
    assert_int_equal(tw_child_start(&child, (const char *[]){"sh", "-c", "cat $0; exit 3", path.text, nullptr}, true),
                     0);
    assert_string_equal(fgets(line, sizeof line, child.output), "secret");
    assert_int_equal(tw_child_wait(&child), 3);
    fclose(file);

    assert_int_equal(tw_child_start(&child, (const char *[]){"sleep", "60", nullptr}, false), 0);
    assert_false(tw_child_has_exited(&child));
    assert_int_equal(tw_child_stop(&child), -1);
    assert_int_equal(tw_child_start(&child, (const char *[]){"no-such-program", nullptr}, true), ENOENT);
    assert_int_equal(tw_child_stop(&child), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zeroed_mutex_and_condition_synchronise_threads),
        cmocka_unit_test(a_private_file_has_mode_0600_and_is_never_replaced),
        cmocka_unit_test(a_child_reads_an_in_memory_file_and_reports_its_status),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
