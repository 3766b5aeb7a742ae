// trike's relay board, for an Arduino Uno or Nano. docs/hardware.md gives the protocol.
//
// The output pins float from reset until the PC has said which level is off, so relay modules of
// either polarity stay open. They go off again by themselves unless a command renews them.

#include <avr/wdt.h>
#include <util/crc16.h>

const uint8_t OUTPUT_PINS[] = {2, 3, 4, 5, 6, 7, 8, 9};  // Not 13, which the bootloader blinks.
const uint8_t INPUT_PINS[] = {A0, A1, A2, A3, A4, A5};   // Each a switch to ground.

const unsigned long EXPIRY_MS = 240;  // Under 250 ms even on a slow ceramic resonator.
const uint8_t VERSION = 1;
const uint8_t REQUEST_START = 0xA5;
const uint8_t REPLY_START = 0x5A;

// Only all-off leaves EXPIRED or BOOTED, so a late command cannot restart a motor.
enum State : uint8_t { ARMED, EXPIRED, BOOTED };
enum RequestField { START, SEQUENCE, COMMAND, MASK, OFF_MASK, REQUEST_BYTES = 7 };

State state = BOOTED;
uint8_t offMask;
bool anyOn = false;
unsigned long renewedMs;
uint8_t request[REQUEST_BYTES];  // The last bytes heard, so noise costs only the frame it hits.

uint16_t crc(const uint8_t *bytes, uint8_t count) {
  uint16_t sum = 0xFFFF;
  for (uint8_t i = 0; i < count; i++) sum = _crc16_update(sum, bytes[i]);
  return sum;
}

uint8_t levels(const uint8_t *pins, uint8_t count) {
  uint8_t mask = 0;
  for (uint8_t i = 0; i < count; i++) mask |= digitalRead(pins[i]) << i;
  return mask;
}

void drive(uint8_t mask, uint8_t channels) {
  for (uint8_t i = 0; i < sizeof OUTPUT_PINS; i++) {
    if (!bitRead(channels, i)) continue;
    digitalWrite(OUTPUT_PINS[i], bitRead(mask, i));  // Level first, or the pin would blink low.
    pinMode(OUTPUT_PINS[i], OUTPUT);
  }
}

void setOutputs(uint8_t mask) {
  uint8_t on = mask ^ offMask;
  drive(mask, ~on);  // Relays open before others close.
  drive(mask, on);
  anyOn = on != 0;
  renewedMs = millis();
}

void obeyWrite() {
  if (request[MASK] == request[OFF_MASK]) state = ARMED;
  if (state != ARMED) return;
  offMask = request[OFF_MASK];
  setOutputs(request[MASK]);
}

void reply() {
  uint8_t outputs = levels(OUTPUT_PINS, sizeof OUTPUT_PINS);
  uint8_t closed = levels(INPUT_PINS, sizeof INPUT_PINS) ^ ((1 << sizeof INPUT_PINS) - 1);
  uint8_t frame[8] = {REPLY_START, request[SEQUENCE], VERSION, outputs, closed, state};
  uint16_t sum = crc(frame, 6);
  frame[6] = lowByte(sum);
  frame[7] = highByte(sum);
  // Waiting for room would hold up the expiry.
  if (Serial.availableForWrite() >= (int)sizeof frame) Serial.write(frame, sizeof frame);
}

void hear(uint8_t newest) {
  memmove(request, request + 1, REQUEST_BYTES - 1);
  request[REQUEST_BYTES - 1] = newest;
  // The CRC of a frame that ends in its own CRC is 0.
  if (request[START] != REQUEST_START || crc(request, REQUEST_BYTES) != 0) return;
  if (request[COMMAND] == 'W') obeyWrite();
  reply();
  memset(request, 0, REQUEST_BYTES);
}

void setup() {
  wdt_enable(WDTO_60MS);  // Should this sketch hang, the reset lets the outputs float.
  for (uint8_t pin : INPUT_PINS) pinMode(pin, INPUT_PULLUP);
  Serial.begin(115200);
}

void loop() {
  wdt_reset();
  if (anyOn && millis() - renewedMs >= EXPIRY_MS) {
    setOutputs(offMask);
    state = EXPIRED;
  }
  if (Serial.available()) hear(Serial.read());  // One byte a turn: a flood cannot delay expiry.
}
