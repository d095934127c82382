// Tidewire's side of the workloads in docs/performance.md, in terms that the peers' C++ harness can call too.
#pragma once

typedef struct {
    const char *water; // a scene's `water` keys, or nullptr for `waves` benchmark waves
    int waves;
    const char *body;  // the keys of each crate
    const char *extra; // more entries for `bodies`, or nullptr
    int count, threads;
    double pitch;
    bool is_pulled;
    bool is_varied; // each crate has a size, and so a kind, of its own
} crates_setup;

typedef struct crates crates;

// Exits if the scene is invalid.
crates *crates_create(crates_setup setup);
void crates_destroy(crates *run);
void crates_step(crates *run);

// The centre, then the body's x, y and z axes.
void crates_pose(const crates *run, int index, float pose[4][3]);

// The CPU time of a tick on this thread, in ns.
double crates_time(crates_setup setup, int warm_up, int ticks);
