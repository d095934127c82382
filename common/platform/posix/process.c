#include "platform/process.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/clock.h"

constexpr double STOP_TIMEOUT_SECONDS = 10;
constexpr double STOP_POLL_SECONDS = 0.005;

static atomic_bool is_stop_requested;

int tw_reserve_standard_streams(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) // takes the lowest free descriptor
            return errno;
    return 0;
}

static void handle_stop_signal(int signal_number)
{
    is_stop_requested = true;
    if (signal_number == SIGINT)
        signal(SIGINT, SIG_DFL);
}

void tw_catch_stop_signals(void)
{
    struct sigaction stop = {.sa_handler = handle_stop_signal, .sa_flags = SA_RESTART}, hang_up;
    sigaction(SIGINT, &stop, nullptr);
    sigaction(SIGTERM, &stop, nullptr);
    sigaction(SIGHUP, nullptr, &hang_up);
    if (hang_up.sa_handler != SIG_IGN) // nohup ignores it
        sigaction(SIGHUP, &stop, nullptr);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); // reaching the file size limit becomes a write error, like a full disk
}

bool tw_is_stop_requested(void)
{
    return is_stop_requested;
}

tw_process_info tw_get_process_info(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
    return (tw_process_info){getpid(), cpu_seconds, (uint64_t)usage.ru_maxrss * 1024};
}

uint64_t tw_raise_file_limit(uint64_t file_count)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur < file_count)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){file_count, limit.rlim_max});
    return limit.rlim_max;
}

void tw_unset_environment_variable(const char *name)
{
    unsetenv(name);
}

// Returns only on failure.
static void execute_child(const char *sibling_path, char *const *arguments, int output, pid_t parent)
{
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent || dup2(output, STDOUT_FILENO) < 0)
        return;
    signal(SIGTTOU, SIG_IGN);
    setpgid(0, 0); // Ctrl-C reaches only the parent, which stops its children in order
    execv(sibling_path, arguments);
    execvp(arguments[0], arguments);
}

static int fork_child(tw_child *child, const char *const *arguments, int output)
{
    char own_path[PATH_MAX] = "", sibling_path[2 * PATH_MAX];
    int error_pipe[2]; // closes on exec, or carries errno
    if (readlink("/proc/self/exe", own_path, sizeof own_path - 1) < 0 || pipe2(error_pipe, O_CLOEXEC) < 0)
        return errno;
    snprintf(sibling_path, sizeof sibling_path, "%s/%s", dirname(own_path), arguments[0]);
    pid_t parent = getpid(), id = fork();
    int error = id < 0 ? errno : 0;
    if (id == 0) {
        execute_child(sibling_path, (char *const *)arguments, output, parent);
        error = errno;
        _exit(write(error_pipe[1], &error, sizeof error) < 0 ? 126 : 127);
    }
    close(error_pipe[1]);
    if (id > 0 && read(error_pipe[0], &error, sizeof error) > 0)
        waitpid(id, nullptr, 0);
    close(error_pipe[0]);
    child->id = error ? 0 : id;
    return error;
}

int tw_child_start(tw_child *child, const char *const *arguments, bool captures_output)
{
    assert(arguments[0]);
    *child = (tw_child){};
    int output[2] = {-1, captures_output ? -1 : open("/dev/null", O_WRONLY | O_CLOEXEC)};
    if (captures_output ? pipe2(output, O_CLOEXEC) < 0 : output[1] < 0)
        return errno;
    child->output = captures_output ? fdopen(output[0], "r") : nullptr;
    int error = fork_child(child, arguments, output[1]);
    close(output[1]);
    if (error)
        tw_child_wait(child);
    return error;
}

bool tw_child_has_exited(const tw_child *child)
{
    siginfo_t info = {};
    return child->id && waitid(P_PID, (id_t)child->id, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

int tw_child_wait(tw_child *child)
{
    int status = 0;
    if (child->output)
        fclose(child->output);
    if (child->id)
        waitpid(child->id, &status, 0);
    *child = (tw_child){};
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int tw_child_stop(tw_child *child)
{
    double deadline = tw_get_monotonic_time() + STOP_TIMEOUT_SECONDS;
    if (child->id && kill(child->id, SIGTERM) == 0) {
        while (!tw_child_has_exited(child) && tw_get_monotonic_time() < deadline)
            tw_sleep_until(tw_get_monotonic_time() + STOP_POLL_SECONDS);
        kill(child->id, SIGKILL); // has no effect on a child that has exited
    }
    return tw_child_wait(child);
}
