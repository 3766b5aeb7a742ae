"""The compiled sketch on simavr, dressed as an emulator so that the same tests can drive it."""

import shutil
import subprocess
from pathlib import Path

from drivers.connection import Connection
from drivers.emulators.cable import SerialCable
from drivers.emulators.emulator import BoardEmulator
from tests.system import lacking

SKETCH = Path(__file__).parents[2] / "deploy/firmware/trike_board/trike_board.ino"
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
CORE = ARDUINO / "cores/arduino"
CORE_FILES = "main.cpp wiring.c wiring_digital.c hooks.c HardwareSerial.cpp HardwareSerial0.cpp"
UNO_FLAGS = "-mmcu=atmega328p -DF_CPU=16000000L -Os -flto -ffunction-sections -Wl,--gc-sections"


def build(folder):
    """The command that runs the sketch."""
    tools = shutil.which("avr-gcc") and shutil.which("gcc")
    if not (tools and CORE.is_dir() and Path("/usr/include/simavr").is_dir()):
        lacking("simavr and the AVR compiler")
    firmware, host = folder / "trike_board.elf", folder / "simavr_host"
    includes = [f"-I{CORE}", f"-I{ARDUINO}/variants/standard", "-DDECIMAL_DIG=__DECIMAL_DIG__"]
    core = [CORE / name for name in [*CORE_FILES.split(), "Print.cpp", "abi.cpp"]]
    source = folder / "sketch.cpp"
    source.write_text(f'#include <Arduino.h>\n#include "{SKETCH}"\n')
    avr_gcc = [
        "avr-gcc",
        "-std=gnu++11",
        *UNO_FLAGS.split(),
        *includes,
        source,
        *core,
        "-o",
        firmware,
    ]
    subprocess.run(avr_gcc, check=True)
    host_source = Path(__file__).with_name("simavr_host.c")
    subprocess.run(["gcc", "-O2", host_source, "-lsimavr", "-lelf", "-o", host], check=True)
    return [host, firmware]


class SketchOnSimavr(BoardEmulator):
    """`history` is on the processor's own time, which starts with the clock's."""

    def __init__(self, command, clock, inputs, off_mask):
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._started_s = clock.now()
        self.driven = 0
        super().__init__(clock, Connection(), inputs, off_mask)

    def hang(self):
        self._say("hang", 0)

    def stop(self):
        self._stop_stepping()
        self._process.communicate()

    def _power_up(self):
        self.cable = SerialCable(self.clock, 115200, self._receive)
        self._stop_stepping = self.clock.every(0.001, self._catch_up)

    def _say(self, word, value):
        print(word, value, file=self._process.stdin, flush=word == "run")

    def _receive(self, data):
        self._catch_up()
        for byte in data:
            self._say("byte", byte)

    def _catch_up(self):
        self._say("closed", self.inputs() & 0x3F)
        self._say("run", round((self.clock.now() - self._started_s) * 1e6))
        while (line := self._process.stdout.readline()) != "done\n":
            assert line, "simavr has died"
            word, *values = line.split()
            if word == "byte":
                self.cable.send(bytes([int(values[0])]))
            elif word == "pins":
                time_us, self.driven, levels = map(int, values)
                outputs = levels & self.driven | self.off_mask & ~self.driven
                if outputs != self.outputs:
                    self.outputs = outputs
                    self.history.append((self._started_s + time_us / 1e6, outputs))
