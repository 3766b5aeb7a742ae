"""The sketch's own promises, asked of the compiled firmware and of its emulator alike."""

import random

import pytest

from drivers.crc import sealed
from drivers.errors import DeviceError
from tests.drivers.benches import BoardBench, answer_with


@pytest.fixture(params=["sketch", "arduino"])
def bench(request, board_bench):
    return board_bench(request.param, active_low=True)


def last_change_s(bench):
    return bench.emulator.history[-1][0]


def test_the_documented_frames(bench):
    cable = bench.emulator.cable
    bench.clock.sleep(0.01)
    bench.switches = 0b10
    for request, reply in [
        ("A5 01 57 FF FF", "5A 01 01 FF 02 00"),
        ("A5 02 57 FA FF", "5A 02 01 FA 02 00"),
    ]:
        cable.host_write(sealed(bytes.fromhex(request)))
        bench.clock.sleep(0.01)
        assert cable.host_read() == sealed(bytes.fromhex(reply))


def test_outputs_drop_when_the_host_goes_silent(bench):
    """github.com/TurtleRover/firmware-shield/issues/10"""
    bench.open().write(0b1111_1010)
    on_s = last_change_s(bench)
    bench.clock.sleep(0.3)
    assert bench.closed_relays == 0
    assert 0.23 < last_change_s(bench) - on_s < 0.25


def test_renewed_outputs_never_blink(bench):
    board = bench.open()
    for _ in range(3):
        board.write(0b1111_1110)
        bench.clock.sleep(0.2)
    assert bench.relay_history == [0, 1]


def test_neither_reads_nor_noise_keep_outputs_alive(bench):
    board, chance = bench.open(), random.Random(0)
    board.write(0b1111_1110)
    on_s = last_change_s(bench)
    while bench.clock.now() < on_s + 0.3:
        bench.emulator.cable.host_write(chance.randbytes(30))
        board.read_inputs()
    assert bench.relay_history == [0, 1, 0]
    assert last_change_s(bench) - on_s < 0.25


def test_after_expiry_only_all_off_rearms(bench):
    board = bench.open()
    board.write(0b1111_1110)
    bench.clock.sleep(0.3)
    with pytest.raises(DeviceError, match="too late"):
        board.write(0b1111_1110)
    assert bench.relay_history == [0, 1, 0]
    board.all_off()
    board.write(0b1111_1110)
    assert bench.closed_relays == 1


def test_standing_still_needs_no_renewal(bench):
    board = bench.open()
    bench.clock.sleep(0.3)
    board.write(0b1111_1110)
    assert bench.closed_relays == 1


def test_every_flipped_bit_and_every_cut_frame_is_ignored(bench):
    board, cable = bench.open(), bench.emulator.cable
    frame = sealed(bytes.fromhex("A5 07 57 00 FF"))
    number = int.from_bytes(frame)
    flipped = [(number ^ 1 << bit).to_bytes(7) for bit in range(56)]
    for damaged in [*flipped, *(frame[:length] for length in range(7))]:
        cable.host_write(damaged)
        bench.clock.sleep(0.002)
    assert cable.host_read() == b""
    assert bench.relay_history == [0]
    board.write(0b1111_1110)
    assert bench.closed_relays == 1


def test_pins_float_until_told_which_level_is_off(board_bench):
    """github.com/firmata/arduino/issues/166"""
    bench = board_bench("sketch", active_low=True)
    bench.emulator.cable.host_write(b"AT+GCAP\r")  # As ModemManager probes a new port.
    bench.clock.sleep(0.1)
    bench.emulator.cable.host_write(sealed(bytes.fromhex("A5 01 57 00 FF")))
    bench.clock.sleep(0.01)
    assert bench.emulator.driven == 0
    bench.open()
    assert (bench.emulator.driven, bench.relay_history) == (0xFF, [0])


def test_a_hung_sketch_resets_and_the_driver_says_so(board_bench):
    bench = board_bench("sketch")
    board = bench.open()
    board.write(1)
    bench.emulator.hang()
    bench.clock.sleep(0.1)
    assert bench.relay_history == [0, 1, 0]
    with pytest.raises(DeviceError, match="restarted"):
        board.write(1)
    assert bench.closed_relays == 0


def test_opening_waits_out_the_restart_and_sends_only_all_off(mocker):
    """github.com/pyserial/pyserial/issues/124"""
    bench = BoardBench("arduino", active_low=True)
    sent = bench.overhear(mocker)
    bench.open()
    assert bench.clock.now() > 1.5
    assert {frame[:14] for frame in sent()} == {"A5 01 57 FF FF"}


@pytest.mark.parametrize("answer", [b"", b"\xf9\x02\x05", sealed(bytes([0x5A, 1, 2, 0, 0, 0]))])
def test_other_firmware_is_told_to_be_flashed(answer):
    bench = BoardBench("arduino")
    answer_with(bench, lambda heard: answer)
    with pytest.raises(DeviceError, match="flash the sketch"):
        bench.open()
