/* Window features for an emlearn forest, in integers. forest.py sets WINDOW and writes forest.h.
 * With ON_BOARD it counts the board's clock, as firmware_count.c does. */
#include <stdint.h>

#define CHANNELS 6
#define HOP 25 /* ticks from one label to the next */
#define LAGS 9
#define FEATURES (CHANNELS * (8 + LAGS) + CHANNELS)

#ifdef WITH_FOREST
#include "forest.h"
static int32_t scores[CLASSES];
#endif

static const uint8_t lags[LAGS] = {1, 2, 3, 4, 6, 8, 12, 16, 24};
static int16_t ring[CHANNELS][2 * WINDOW]; /* twice over, so that a window is in one piece */
static int16_t features[FEATURES];
static int32_t ticks, label;

static int32_t size_of(int32_t x) { return x < 0 ? -x : x; }

/* Even, so that a threshold between two values is whole. */
static int16_t feature(int32_t x)
{
    return (int16_t)(2 * (x < -16383 ? -16383 : x > 16383 ? 16383 : x));
}

static int32_t mean_of(const int16_t *x, int32_t count)
{
    int32_t sum = 0;
    for (int32_t t = 0; t < count; t++) sum += x[t];
    return sum / count;
}

static void measure(int32_t start)
{
    int16_t *out = features;
    int32_t means[CHANNELS], spreads[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        const int16_t *x = ring[c] + start, *last = x + WINDOW - WINDOW / 4;
        int32_t mean = mean_of(x, WINDOW), last_mean = mean_of(last, WINDOW / 4);
        int32_t spread = 1, last_spread = 0, low = x[0], high = x[0], above = 0, crossings = 0;
        for (int32_t t = 0; t < WINDOW; t++) {
            spread += size_of(x[t] - mean);
            low = x[t] < low ? x[t] : low;
            high = x[t] > high ? x[t] : high;
            above += x[t] > mean;
            crossings += t && (x[t] > mean) != (x[t - 1] > mean);
        }
        for (int32_t t = 0; t < WINDOW / 4; t++) last_spread += size_of(last[t] - last_mean);
        int32_t plain[] = {mean, 4 * spread / WINDOW, low, high, above, crossings, last_mean,
                           16 * last_spread / WINDOW};
        for (int n = 0; n < 8; n++) *out++ = feature(plain[n]);
        /* How far the signal is from itself at each lag, which tells its spectrum. */
        for (int n = 0; n < LAGS; n++) {
            int32_t apart = 0;
            for (int32_t t = lags[n]; t < WINDOW; t++) apart += size_of(x[t] - x[t - lags[n]]);
            *out++ = feature(n ? apart / (1 + spread / 256) : 4 * apart / WINDOW);
        }
        means[c] = mean;
        spreads[c] = 1 + spread / WINDOW;
    }
    for (int c = 0; c < CHANNELS; c++) { /* the correlations within each sensor's three axes */
        int d = c / 3 * 3 + (c + 1) % 3;
        int64_t sum = 0;
        for (int32_t t = start; t < start + WINDOW; t++)
            sum += (int64_t)(ring[c][t] - means[c]) * (ring[d][t] - means[d]);
        *out++ = feature((int32_t)(sum / WINDOW * 256 / spreads[c] / spreads[d]));
    }
}

static void tick(const int16_t *inputs)
{
    int32_t at = ticks % WINDOW;
    for (int c = 0; c < CHANNELS; c++) {
        for (int32_t t = 0; !ticks && t < 2 * WINDOW; t++) ring[c][t] = inputs[c];
        ring[c][at] = ring[c][at + WINDOW] = inputs[c];
    }
    if (ticks++ % HOP) return;
    measure(at + 1);
#ifdef WITH_FOREST
    for (int k = 0; k < CLASSES; k++) scores[k] = ticks == 1 ? 0 : scores[k] * KEPT / 4;
    for (int n = 0; n < TREES; n++) scores[trees[n](features, FEATURES)] += 256;
    for (int k = label = 0; k < CLASSES; k++) label = scores[k] > scores[label] ? k : label;
#endif
}

#ifdef ON_BOARD
#include "board.h"

int main(void)
{
    int32_t counts[CHANNELS];
    int16_t inputs[CHANNELS];
    while (board_read_sensor(counts)) {
        for (int c = 0; c < CHANNELS; c++) inputs[c] = (int16_t)counts[c];
        uint32_t times[3];
        times[0] = board_clock();
        tick(inputs);
        times[1] = board_clock();
        times[2] = (uint32_t)label;
        board_send((const uint8_t *)times, sizeof times);
    }
    return 0;
}
#else
/* For each tick its label, and for each hop its features. */
void run(const int16_t *inputs, int32_t count, int16_t *labels, int16_t *all_features)
{
    for (ticks = 0; ticks < count; inputs += CHANNELS) {
        tick(inputs);
        *labels++ = (int16_t)label;
        for (int n = 0; ticks % HOP == 1 && n < FEATURES; n++) *all_features++ = features[n];
    }
}
#endif
