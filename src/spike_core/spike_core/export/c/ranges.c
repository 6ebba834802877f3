/* ---- Ranges: how far the rates are outside all that was taught, channel by channel ----
 *
 *   excess = sqrt(sum of the squared gaps of a channel's lines) / the channel's level
 */

#define RANGE_GROUPS $groups
#define RANGES_SETTLE $settling /* ticks after a reset */

typedef struct {
    uint16_t channel;
    uint8_t low[SPIKE_MODEL_POOLS], high[SPIKE_MODEL_POOLS]; /* of the rates' roots */
} range_t;

static const range_t ranges[ROOTS] = $ranges;
static const int32_t range_gains[RANGE_GROUPS] = $gains; /* 2^16 / level^2 */

/* Gives the highest excess, and notes its channel. A pool counts once it is no longer young. */
static uint32_t excess(spike_model_classifier *state, uint32_t young)
{
    int64_t squares[RANGE_GROUPS], highest = 0;
    if (state->in_segment || state->age <= RANGES_SETTLE) return 0;
    clear(squares, sizeof squares);
    for (int p = 0; p < SPIKE_MODEL_POOLS; p++)
        for (int32_t n = 0; n < ROOTS; n++) {
            int32_t root = (int32_t)root_of(state->rates[p][n]);
            int32_t low = INT32_C(257) * ranges[n].low[p], high = INT32_C(257) * ranges[n].high[p];
            int32_t gap = (root > high ? root - high : root < low ? low - root : 0) >> 4;
            if (leaks[p][n] >= young) squares[ranges[n].channel] += gap * gap;
        }
    for (uint16_t c = 0; c < RANGE_GROUPS; c++) {
        int64_t square = (squares[c] * range_gains[c]) >> 32;
        if (square <= highest) continue;
        highest = square;
        state->label.channel = c;
    }
    return root_of(highest < 65535 ? (uint32_t)highest : 65535);
}
