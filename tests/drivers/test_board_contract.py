"""What holds for every board, at either polarity. "sketch" is the firmware on simavr."""

import random
from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from drivers.catalogue import BOARDS
from drivers.errors import DeviceError
from tests.drivers.benches import BoardBench, seeded

SETUPS = {name: (name, {}) for name in [*BOARDS, "sketch"]}
SETUPS["modbus-timed"] = ("modbus", {"timed_relay": True})
SETUPS["lcus-8"] = ("lcus", {"relays": 8})


@pytest.fixture(params=[False, True], ids=["active-high", "active-low"])
def active_low(request):
    return request.param


@pytest.fixture(params=SETUPS)
def bench(request, board_bench, active_low):
    name, options = SETUPS[request.param]
    return board_bench(name, active_low=active_low, **options)


def test_opening_closes_no_relay(bench):
    bench.open()
    assert bench.relay_history == [0]


@pytest.mark.parametrize("name", BOARDS)
def test_opening_releases_relays_that_were_left_on(name, active_low):
    bench = BoardBench(name, active_low)
    bench.emulator.set_outputs(bench.off_mask ^ bench.all)
    bench.open()
    assert bench.closed_relays == 0


def test_each_output_follows_its_own_bit_and_reads_back(bench):
    board = bench.open()
    assert board.outputs == bench.facts.outputs
    for channel in range(board.outputs):
        mask = bench.off_mask ^ 1 << channel
        board.write(mask)
        assert bench.emulator.outputs == mask
        assert board.read_back() == (mask if bench.facts.reads_back else None)


def test_each_input_is_read_fresh_on_its_own_bit(bench):
    board = bench.open()
    for channel in range(bench.facts.inputs):
        bench.switches = 1 << channel
        assert board.read_inputs() == 1 << channel
    bench.switches = 0
    assert board.read_inputs() == 0


def test_the_catalogue_gives_the_time_of_a_write(bench):
    board = bench.open()
    board.write(bench.off_mask ^ 0b0101)
    started_s = bench.clock.now()
    board.write(bench.off_mask ^ 0b1010)
    assert bench.clock.now() - started_s == pytest.approx(bench.facts.write_time_s, abs=0.003)


def test_a_mask_that_does_not_fit_is_refused(bench):
    board = bench.open()
    with pytest.raises(ValueError, match="does not fit"):
        board.write(bench.all + 1)


def test_closing_releases_the_relays_and_may_be_repeated(bench):
    board = bench.open()
    board.write(bench.off_mask ^ 0b0101)
    board.close()
    board.close()
    assert bench.closed_relays == 0
    with pytest.raises(DeviceError):
        board.write(bench.off_mask ^ 1)


def test_outputs_expire_exactly_where_the_catalogue_says_so(bench):
    bench.open().write(bench.off_mask ^ 0b0101)
    bench.clock.sleep(bench.facts.expires_s or 60)
    assert bench.closed_relays == (0 if bench.facts.expires_s else 0b0101)


def test_a_board_knocked_off_usb_is_named_and_reopens_all_off(bench):
    """github.com/ondrej1024/crelay/issues/28"""
    board = bench.open()
    board.write(bench.off_mask ^ 0b0101)
    bench.emulator.cable.unplug()
    with pytest.raises(DeviceError):
        board.write(bench.off_mask ^ 0b0101)
    with pytest.raises(DeviceError):
        bench.open()
    bench.emulator.cable.reconnect()
    with pytest.raises(DeviceError):
        board.write(bench.off_mask ^ 0b0101)
    board.close()
    bench.open()
    assert bench.closed_relays == 0


def test_a_silent_cut_is_noticed_within_half_a_second(bench):
    board = bench.open()
    bench.emulator.cable.cut()
    cut_s = bench.clock.now()
    with pytest.raises(DeviceError):
        board.write(bench.off_mask ^ 1)
        board.read_back()
    assert bench.clock.now() - cut_s < 0.5


@pytest.mark.parametrize("name", [name for name in BOARDS if BOARDS[name].reads_back])
def test_read_back_comes_from_the_board(name):
    bench = BoardBench(name)
    board = bench.open()
    bench.emulator.stick(0b0011, 0b0010)
    board.write(0b0101)
    assert board.read_back() == 0b0110


@pytest.mark.parametrize("name", BOARDS)
def test_a_direction_relay_never_moves_under_a_closed_enable(name, active_low):
    for enable, direction in [(0b01, 0b10), (0b10, 0b01)]:
        bench = BoardBench(name, active_low, enable_mask=enable)
        board = bench.open()
        for stop in (lambda: board.write(bench.off_mask), board.all_off, board.close):  # noqa: B023
            board.write(bench.off_mask ^ enable ^ direction)
            stop()
        assert enable | direction in bench.relay_history
        assert enable not in bench.relay_history


@pytest.mark.parametrize("name", BOARDS)
def test_a_relay_opens_before_its_opponent_closes(name, active_low):
    bench = BoardBench(name, active_low)
    board = bench.open()
    for closed in (0b01, 0b10, 0b01):
        board.write(bench.off_mask ^ closed)
    assert 0b11 not in bench.relay_history


@pytest.mark.parametrize("name", BOARDS)
@seeded
@example(seed=262143, noise=0.04296875, delay_s=0.046875)  # A stray 00 follows a Modbus frame.
@given(seed=st.integers(0, 2**32), noise=st.floats(0, 0.2), delay_s=st.floats(0, 0.1))
def test_a_bad_line_sets_no_relay_that_was_not_asked_for(name, seed, noise, delay_s):
    bench, chance = BoardBench(name), random.Random(seed)
    board, cable = bench.open(), bench.emulator.cable
    bench.switches = 0b10110 & (1 << bench.facts.inputs) - 1
    cable.corrupt(noise, seed)
    for _ in range(20):
        cable.delay_s = chance.choice([0, 0, delay_s])
        chance.choice([cable.cut, *[cable.reconnect] * 4])()
        with suppress(DeviceError):
            board.write(chance.choice([0, 0b0001, 0b0100, 0b0101]))
            assert board.read_inputs() == bench.switches
            # An LCUS reply has no checksum: two hits can turn OFF into ON.
            assert not (board.read_back() or 0) & ~0b0101 or name == "lcus"
    assert not any(closed & ~0b0101 for closed in bench.relay_history)

    cable.corrupt(0)
    cable.reconnect()
    cable.delay_s = 0
    bench.clock.sleep(1)
    board.all_off()
    assert bench.closed_relays == 0
