// The workload on Tidewire, under the same clock and measurements as its peers. The peer's name is `tidewire` or
// `tidewire-volume`, and ends in `-2` for two threads.
#include "workload.h"

extern "C" {
#include "bench/crates.h"
}

namespace
{

using namespace workload;

class TidewireWorld
{
  public:
    explicit TidewireWorld(const Scenario &scenario)
    {
        crates_setup setup{};
        const bool byVolume = scenario.peer.find("volume") != std::string::npos;
        setup.body = byVolume ? "float: volume, drag: 1, added_mass: 0" : "float: probes, drag: 1, added_mass: 0";
        setup.waves = 32;
        setup.count = scenario.bodies;
        setup.threads = scenario.peer.back() == '2' ? 2 : 1;
        setup.pitch = scenario.raft ? 1.5 : 6;
        setup.is_pulled = scenario.raft;
        run = crates_create(setup);
    }
    TidewireWorld(const TidewireWorld &) = delete;
    ~TidewireWorld()
    {
        crates_destroy(run);
    }

    void tick(const Sea &)
    {
        crates_step(run);
    }

    Cube cube(int n) const
    {
        float pose[4][3];
        crates_pose(run, n, pose);
        const auto row = [&](int i) { return Vec{pose[i][0], pose[i][1], pose[i][2]}; };
        return {row(0), {row(1), row(2), row(3)}, {}, {}};
    }

  private:
    crates *run;
};

} // namespace

int main(int argc, char **argv)
{
    return workload::measure<TidewireWorld>(argc, argv);
}
