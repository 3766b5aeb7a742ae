"""pyserial itself: ptys, URLs, and a Modbus server that we did not write."""

import asyncio
import errno
import os
import select
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
import serial
from pymodbus.server import ModbusSerialServer
from pymodbus.simulator import DataType, SimData, SimDevice
from serial.rfc2217 import PortManager

from drivers.catalogue import emulate_board, emulate_camera, open_board, open_camera
from drivers.connection import Connection
from drivers.errors import DeviceError
from drivers.serial_link import SerialPort
from tests.drivers.benches import PatientClock, colour_error, flat
from tests.drivers.simavr import SketchOnSimavr

pty_server = pytest.importorskip(
    "drivers.emulators.pty_server", reason="needs ptys", exc_type=ImportError
)


@pytest.fixture
def server():
    with pty_server.PtyServer() as server:
        yield server


def serve_board(server, driver):
    with server.lock:
        emulator = emulate_board(driver, server.clock, lambda: 0b101)
    return emulator, server.serve(emulator.cable)


def wait_for(condition):
    assert any(condition() or threading.Event().wait(0.01) for _ in range(3000))


@pytest.mark.parametrize("driver", ["arduino", "modbus"])
def test_a_board_over_a_pty(server, driver):
    emulator, port = serve_board(server, driver)
    board = open_board(driver, Connection(port=port), PatientClock(), 0)
    board.write(0b1001)
    assert board.read_inputs() == 0b101
    board.close()
    assert [outputs for _, outputs in emulator.history] == [0, 0b1001, 0]


def test_a_camera_over_a_pty(server):
    with server.lock:
        emulator = emulate_camera("cmucam2", server.clock, lambda: flat(200, 100, 40))
    camera = open_camera("cmucam2", Connection(port=server.serve(emulator.cable)), PatientClock())
    wait_for(lambda: camera.latest().number > 1)
    camera.close()
    assert colour_error(camera.latest(), 200, 100, 40) <= 1


def test_the_sketch_drops_its_outputs_when_the_host_process_is_killed(server, sketch_command):
    with server.lock:
        sketch = SketchOnSimavr(sketch_command, server.clock, lambda: 0, 0)
    script = f"""
import os, signal
from drivers.catalogue import open_board
from drivers.connection import Connection
from tests.drivers.benches import PatientClock
open_board("arduino", Connection(port="{server.serve(sketch.cable)}"), PatientClock(), 0).write(1)
os.kill(os.getpid(), signal.SIGKILL)
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == -9
    wait_for(lambda: len(sketch.history) == 3)
    with server.lock:
        sketch.stop()
    _, (on_s, on), (off_s, off) = sketch.history
    assert (on, off) == (1, 0)
    assert off_s - on_s < 0.25


def test_a_port_that_vanishes_is_a_device_error_from_every_call(server):
    emulator, name = serve_board(server, "arduino")
    port = SerialPort(name, 115200)
    emulator.cable.unplug()
    wait_for(lambda: not server._ports)
    for use in (port.read, lambda: port.write(b"x")):
        with pytest.raises(DeviceError, match="Lost the serial port"):
            use()
    port.close()


def test_a_port_is_busy_until_its_holder_closes_it(server):
    _, name = serve_board(server, "arduino")
    holder = SerialPort(name, 115200)
    with pytest.raises(DeviceError, match="is busy"):
        SerialPort(name, 115200)
    holder.close()
    SerialPort(name, 115200).close()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # pyserial's own use of threads.
@pytest.mark.parametrize("scheme", ["socket", "rfc2217"])
def test_a_network_url_is_a_port(scheme):
    def echo():
        with listener.accept()[0] as client, client.makefile("wb", 0) as writer:
            if scheme == "rfc2217":
                telnet = PortManager(serial.serial_for_url("loop://"), writer)
            while data := client.recv(256):
                writer.write(b"".join(telnet.filter(data)) if scheme == "rfc2217" else data)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=echo, daemon=True).start()
        port = SerialPort(f"{scheme}://127.0.0.1:{listener.getsockname()[1]}", 115200)
        port.write(b"a whole reply")
        wait_for(lambda: port._port.in_waiting >= (13 if scheme == "rfc2217" else 1))
        assert port.read() == b"a whole reply"
        port.close()


def test_a_missing_port_names_brltty(tmp_path):
    """github.com/arduino/arduino-ide/issues/1788"""
    with pytest.raises(DeviceError, match=r"no serial port.*brltty"):
        SerialPort(str(tmp_path / "ttyUSB0"), 9600)


@pytest.mark.parametrize("name", ["nonsense://", "loop://?nonsense", __file__])
def test_what_is_no_port_is_refused(name):
    with pytest.raises(DeviceError, match="Cannot open"):
        SerialPort(name, 9600)


def test_a_forbidden_port_names_the_group(mocker):
    mocker.patch("serial.serial_for_url", side_effect=serial.SerialException(errno.EACCES, "no"))
    with pytest.raises(DeviceError, match="dialout"):
        SerialPort("port", 9600)


def test_a_serial_device_needs_a_port():
    with pytest.raises(DeviceError, match="Set `port`"):
        open_board("lcus", Connection(), PatientClock(), 0)


@pytest.fixture
def pymodbus_port():
    """A port that leads to pymodbus's unit 3, whose coils start on."""

    def bits(mask):
        values = [bool(mask >> bit & 1) for bit in range(16)]
        return [SimData(0, values=values, datatype=DataType.BITS)]

    def join_ends():
        while not done.is_set():
            for end in select.select(ends, [], [], 0.05)[0]:
                os.write(ends[1 - ends.index(end)], os.read(end, 256))

    async def start():
        registers = [[SimData(0, values=0, datatype=DataType.REGISTERS)] for _ in range(2)]
        device = SimDevice(3, simdata=(bits(0xFF), bits(0b1000_0110), *registers))
        peer = ModbusSerialServer(device, port=os.ttyname(theirs), baudrate=9600)
        await peer.serve_forever(background=True)
        return peer

    (our_end, ours), (their_end, theirs) = os.openpty(), os.openpty()
    ends, done, loop = [our_end, their_end], threading.Event(), asyncio.new_event_loop()
    peer = loop.run_until_complete(start())
    with ExitStack() as cleanup:
        for descriptor in (*ends, ours, theirs):
            cleanup.callback(os.close, descriptor)
        cleanup.callback(loop.close)
        cleanup.callback(lambda: loop.run_until_complete(peer.shutdown()))
        for work in (join_ends, loop.run_forever):
            thread = threading.Thread(target=work)
            thread.start()
            cleanup.callback(thread.join)
        cleanup.callback(loop.call_soon_threadsafe, loop.stop)
        cleanup.callback(done.set)
        yield os.ttyname(ours)


def test_the_modbus_driver_against_pymodbus(pymodbus_port):
    board = open_board("modbus", Connection(port=pymodbus_port, unit=3), PatientClock(), 0)
    assert board.read_back() == 0
    for mask in (0b0000_0101, 0b1000_0000, 0xFF):
        board.write(mask)
        assert board.read_back() == mask
    assert board.read_inputs() == 0b1000_0110
    board.close()


def test_a_board_that_cannot_flash_a_relay_is_refused_on_opening(pymodbus_port):
    connection = Connection(port=pymodbus_port, unit=3, timed_relay=True)
    with pytest.raises(DeviceError, match=r"refused function 05.*timed_relay"):
        open_board("modbus", connection, PatientClock(), 0)
