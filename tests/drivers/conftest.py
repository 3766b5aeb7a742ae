import pytest

from tests.drivers import simavr
from tests.drivers.benches import BoardBench


@pytest.fixture(scope="session")
def sketch_command(tmp_path_factory):
    return simavr.build(tmp_path_factory.mktemp("sketch"))


@pytest.fixture
def board_bench(request):
    """Makes a bench by driver name. "sketch" is the Arduino driver against simavr."""

    def make(name, **options):
        if name != "sketch":
            return BoardBench(name, **options)
        bench = BoardBench("arduino", **options)
        command = request.getfixturevalue("sketch_command")
        bench.emulator = simavr.SketchOnSimavr(
            command, bench.clock, lambda: bench.switches, bench.off_mask
        )
        request.addfinalizer(bench.emulator.stop)
        return bench

    return make
