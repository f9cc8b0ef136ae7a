import numpy
import pytest
from gymnasium.utils.env_checker import check_env

from twinstep.gym import MachineEnv


@pytest.fixture
def env(heater):
    return MachineEnv(
        heater,
        actions={"power": (0, 1000)},
        observations={"block.temperature": (0, 100)},
        reward=lambda machine: -abs(machine["block.temperature"] - 30),
        period="500ms",
        params=lambda random: {"start": random.uniform(10, 20)},
    )


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
def test_it_passes_gymnasiums_own_checks(env):
    check_env(env, skip_render_check=True)


def test_an_episode_follows_the_physics_and_ends_at_the_scenes_duration(env):
    start, _ = env.reset(seed=3)
    steps = [env.step(numpy.array([5000.0])) for _ in range(4)]
    assert [truncated for _, _, _, truncated, _ in steps] == [False, False, False, True]
    assert steps[-1][0] == pytest.approx(start + 2)
