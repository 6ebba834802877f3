/* What the examples need of a board. For your own board, write these functions anew. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#define BOARD_CLOCK_NS 40 /* one count of board_clock() */

/* Sleeps until the next tick, and reads the sensor. Returns 0 if it has no more to give. */
int board_read_sensor(int32_t *counts);
void board_send(const uint8_t *bytes, uint32_t size);
uint32_t board_clock(void);

int main(void);

#endif
