/* Runs a sketch on simavr's ATmega328P, in step with the test that started it.
 *
 * In, one a line:  byte N | closed MASK | hang 0 | run MICROSECONDS
 * Out, during a run:  byte N | pins MICROSECONDS DRIVEN LEVELS | and at its end, done
 */
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>
#include <string.h>

enum { CYCLES_PER_US = 16, INPUTS = 6, SPARE_FLASH = 0x7000 };
enum { DDRB = 0x24, PORTB = 0x25, DDRD = 0x2A, PORTD = 0x2B };

static avr_t *avr;

static void print_byte(avr_irq_t *irq, uint32_t value, void *unused) {
  printf("byte %u\n", value);
}

static void say_nothing(avr_t *avr, const int level, const char *format, va_list arguments) {}

/* D2 to D9, as bits 0 to 7. */
static int channels(int port_d, int port_b) {
  return (avr->data[port_d] >> 2 | avr->data[port_b] << 6) & 0xFF;
}

static void run_until(unsigned long us) {
  static int driven, levels;
  while (avr->cycle < us * CYCLES_PER_US && avr_run(avr) != cpu_Crashed) {
    if (driven == channels(DDRD, DDRB) && levels == channels(PORTD, PORTB)) continue;
    driven = channels(DDRD, DDRB);
    levels = channels(PORTD, PORTB);
    printf("pins %lu %d %d\n", (unsigned long)(avr->cycle / CYCLES_PER_US), driven, levels);
  }
  puts("done");
  fflush(stdout);
}

/* Only a closed switch drives its pin, so an open one reads high only if it is pulled up. */
static void close_switches(unsigned long mask) {
  avr_ioport_external_t grounded = {.name = 'C', .mask = mask, .value = 0};
  avr_ioport_state_t port;
  avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('C'), &grounded);
  avr_ioctl(avr, AVR_IOCTL_IOPORT_GETSTATE('C'), &port);
  for (int pin = 0; pin < INPUTS; pin++)
    avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('C'), pin),
                  (port.port & ~mask) >> pin & 1);
}

/* Sends the processor into an instruction that jumps to itself. */
static void hang(void) {
  avr->flash[SPARE_FLASH] = 0xFF;
  avr->flash[SPARE_FLASH + 1] = 0xCF;
  avr->pc = SPARE_FLASH;
}

int main(int count, char **arguments) {
  static elf_firmware_t firmware;
  avr_global_logger_set(say_nothing);
  if (count != 2 || elf_read_firmware(arguments[1], &firmware)) return 1;
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr_load_firmware(avr, &firmware);
  avr->frequency = CYCLES_PER_US * 1000000;

  uint32_t no_console_and_no_sleeping = 0;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_console_and_no_sleeping);
  avr_irq_t *uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
  avr_irq_register_notify(uart + UART_IRQ_OUTPUT, print_byte, NULL);

  char word[8];
  unsigned long value;
  while (scanf("%7s %lu", word, &value) == 2) {
    if (!strcmp(word, "byte")) avr_raise_irq(uart + UART_IRQ_INPUT, value);
    if (!strcmp(word, "closed")) close_switches(value);
    if (!strcmp(word, "hang")) hang();
    if (!strcmp(word, "run")) run_until(value);
  }
  return 0;
}
