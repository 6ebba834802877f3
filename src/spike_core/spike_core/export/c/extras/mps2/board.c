/* QEMU's mps2-an386. Its sensor is a recording, which QEMU has loaded into memory. */
#include "board.h"

#include "../../spike_model.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define TIMER_CONTROL REGISTER(0x40000000)
#define TIMER_VALUE REGISTER(0x40000004)
#define TIMER_RELOAD REGISTER(0x40000008)
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define RESET_CONTROL REGISTER(0xE000ED0C)

#define CLOCK_HZ (1000000000 / BOARD_CLOCK_NS)
#define PERIOD ((uint32_t)(SPIKE_MODEL_PERIOD_NS / BOARD_CLOCK_NS))
#define LONGEST_SLEEP 0xFFFFFF

/* The number of ticks, and then each tick's counts. */
#define RECORDING ((const int32_t *)0x21000000)

extern uint32_t zeroed_start[], zeroed_end[], stack_top[];

uint32_t board_clock(void)
{
    return ~TIMER_VALUE;
}

int board_read_sensor(int32_t *counts)
{
    static int32_t tick;
    if (tick >= RECORDING[0]) return 0;
    while ((int32_t)(board_clock() - (uint32_t)tick * PERIOD) < 0) __asm__ volatile("wfi");
    for (int c = 0; c < SPIKE_MODEL_CHANNELS; c++)
        counts[c] = RECORDING[1 + tick * SPIKE_MODEL_CHANNELS + c];
    tick++;
    return 1;
}

void board_send(const uint8_t *bytes, uint32_t size)
{
    while (size--) {
        while (UART_STATE & 1) {}
        UART_DATA = *bytes++;
    }
}

static void reboot(void)
{
    while (UART_STATE & 1) {}
    RESET_CONTROL = 0x05FA0004;
    for (;;) {}
}

static void wake(void) {}

void start(void)
{
    for (uint32_t *word = zeroed_start; word < zeroed_end; word++) *word = 0;
    UART_DIVIDER = CLOCK_HZ / 115200;
    UART_CONTROL = 1;
    TIMER_RELOAD = TIMER_VALUE = UINT32_MAX;
    TIMER_CONTROL = 1;
    SYSTICK_RELOAD = (PERIOD < LONGEST_SLEEP ? PERIOD : LONGEST_SLEEP) - 1;
    SYSTICK_CONTROL = 7; /* on, with its interrupt, at the processor's clock */
    main();
    reboot();
}

static const struct {
    uint32_t *stack;
    void (*handlers[15])(void);
} vectors __attribute__((section(".vectors"), used)) = {
    stack_top, {start, reboot, reboot, [14] = wake}};
