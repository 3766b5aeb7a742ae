"""Modbus and LCUS, against the bytes that their makers and other drivers publish."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.boards import lcus
from drivers.crc import find_sealed, sealed
from drivers.errors import DeviceError
from tests.drivers.benches import BoardBench, answer_with, seeded

WAVESHARE = {
    "01 0F 00 00 00 08 01 00 FE 95": "01 0F 00 00 00 08 54 0D",
    "01 03 10 00 00 08 40 CC": "01 03 10" + " 00" * 16 + " E4 59",
    "01 0F 00 00 00 08 01 05 3E 96": "01 0F 00 00 00 08 54 0D",
    "01 01 00 00 00 08 3D CC": "01 01 01 05 91 8B",
    "01 02 00 00 00 08 79 CC": "01 02 01 05 61 8B",
}


@pytest.mark.parametrize("echoes", [False, True], ids=["plain", "adapter-echoes"])
def test_modbus_speaks_waveshares_bytes_and_all_off_comes_first(mocker, echoes):
    bench = BoardBench("modbus")
    answer_with(
        bench, lambda heard: heard * echoes + bytes.fromhex(WAVESHARE[heard.hex(" ").upper()])
    )
    sent = bench.overhear(mocker)
    board = bench.open()
    board.write(5)
    assert (board.read_back(), board.read_inputs()) == (5, 5)
    assert sent() == list(WAVESHARE)


def test_the_timed_relay_is_flashed_on_and_the_motors_keep_to_their_own_coils(mocker):
    bench = BoardBench("modbus", timed_relay=True, relays=5)
    board = bench.open()
    sent = bench.overhear(mocker)
    board.write(5)
    assert sent()[0].startswith("01 0F 00 00 00 04 01 05")
    assert sent()[1:] == ["01 05 02 04 00 03 CD B2"]


def test_a_lapsed_timed_relay_is_not_renewed_until_all_off():
    bench = BoardBench("modbus", timed_relay=True)
    board = bench.open()
    board.write(1)
    bench.clock.sleep(0.5)
    for _ in range(2):
        with pytest.raises(DeviceError, match="too late"):
            board.write(1)
    assert bench.relay_history == [0, 1, 0]
    board.all_off()
    board.write(1)
    assert bench.closed_relays == 1


def test_a_board_that_takes_a_flash_but_never_ends_it_is_refused():
    bench = BoardBench("modbus", timed_relay=True)
    flash = bench.emulator._flash
    bench.emulator._flash = lambda seconds: flash(3600)
    with pytest.raises(DeviceError, match="did not open relay 8"):
        bench.open()


def test_a_modbus_board_whose_inputs_switch_its_relays_is_refused():
    bench = BoardBench("modbus")
    bench.emulator.modes[2] = 1
    with pytest.raises(DeviceError, match="normal mode"):
        bench.open()


def test_noise_cannot_hide_a_wrong_modbus_mode_behind_a_retry():
    bench = BoardBench("modbus")
    all_off = next(iter(WAVESHARE))
    replies = {bytes.fromhex(all_off): bytes.fromhex(WAVESHARE[all_off])}
    answers = iter([b"\x01\x03", sealed(b"\x01\x03\x10" + b"\x00\x01" * 8)])
    answer_with(bench, lambda heard: replies.get(heard) or next(answers))
    with pytest.raises(DeviceError, match="normal mode"):
        bench.open()


def test_the_wrong_modbus_unit_is_named():
    bench = BoardBench("modbus", unit=7)
    bench.emulator.connection = BoardBench("modbus").connection
    with pytest.raises(DeviceError, match=r"unit 7 does not answer.*`unit` and `baud`"):
        bench.open()


@seeded
@given(st.binary(max_size=30), st.binary(min_size=4, max_size=4), st.integers(0, 63))
def test_a_frame_is_found_after_noise_but_never_cut_or_damaged(noise, fields, bit):
    body = b"\x5a\x01" + fields
    frame = sealed(body)
    assert find_sealed(noise + frame[: bit % 8] + frame, b"\x5a\x01", 6) == body
    assert find_sealed(frame[: bit % 8], b"\x5a\x01", 6) is None
    assert find_sealed((int.from_bytes(frame) ^ 1 << bit).to_bytes(8), b"\x5a\x01", 6) is None


def test_lcus_frames_are_the_published_ones_and_all_off_comes_first(mocker):
    bench = BoardBench("lcus", relays=2)
    sent = bench.overhear(mocker)
    bench.open().write(0b11)
    assert sent() == ["A0 01 00 A1", "A0 02 00 A2", "FF", "A0 01 01 A2", "A0 02 01 A3"]


@pytest.mark.parametrize(("style", "expected"), [("text", 9), ("bytes", 9), ("nothing", None)])
def test_each_lcus_firmware_reads_back_or_says_that_it_cannot(style, expected):
    bench = BoardBench("lcus")
    bench.emulator.answers_in = style
    board = bench.open()
    board.write(9)
    assert board.read_back() == expected


def test_a_look_alike_that_ignores_frames_is_never_reported_as_verified():
    """github.com/mofeng-git/One-KVM/issues/271"""
    bench = BoardBench("lcus")
    answer_with(bench, lambda heard: b"")
    board = bench.open()
    board.write(1)
    assert board.read_back() is None


@pytest.mark.parametrize("line_end", [b"\r\n", b"\n", b"\n\r", b" \r\n"])
def test_lcus_text_is_read_by_its_words_not_by_offsets(line_end):
    """github.com/home-assistant/core/issues/99508"""
    assert lcus.parse_text(line_end.join([b"v2", b"CH1: OFF", b"CH2:ON", b""]), 2) == 0b10


@seeded
@given(st.integers(0, 17), st.integers(0, 255))
def test_damaged_lcus_text_is_refused_or_right(position, byte):
    text = b"CH1: ON\r\nCH2: OFF\r\n"
    assert lcus.parse_text(text[:position], 2) is None
    assert lcus.parse_bytes(text[:position], 2) is None
    assert lcus.parse_text(text[:position] + bytes([byte]) + text[position + 1 :], 2) in (None, 1)


def test_a_lost_lcus_frame_is_mended_by_later_writes():
    bench = BoardBench("lcus")
    board = bench.open()
    board.write(0b1000)
    bench.emulator.cable.cut()
    board.write(0)
    bench.emulator.cable.reconnect()
    assert bench.closed_relays == 0b1000
    for _ in range(4):
        board.write(0)
    assert bench.closed_relays == 0


def test_all_off_on_a_slow_board_starts_with_the_relays_that_are_on():
    bench = BoardBench("lcus", relays=8)
    board = bench.open()
    board.write(0b1010_0000)
    asked_s = bench.clock.now()
    board.all_off()
    off_s, outputs = bench.emulator.history[-1]
    assert outputs == 0
    assert off_s - asked_s < 0.11
