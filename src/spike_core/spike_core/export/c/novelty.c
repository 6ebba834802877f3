/* ---- Novelty: how far the input is from its likeliest class, and how unsure the readout is ----
 *
 *   d = |z|^2 - sum over the modes of (mode . z)^2,  z = (root - the class's mean) scale
 *   novelty = gain (log2 d - the best logit's lead - usual)
 *
 * The roots are those of the middle pool. The modes are the directions in which classes vary most.
 */

#define NOVELTY_LINES $lines
#define MODES $modes
#define MODE_GAIN $mode_gain /* 1 at 2^22 */
#define LEAD_GAIN $lead_gain /* 1 at 2^16 */
#define MOST_LEAD $most_lead
#define USUAL ($usual)
#define NOVELTY_GAIN $gain /* 1 at 2^8 */

typedef struct {
    uint8_t scale;
    uint8_t means[SPIKE_MODEL_CLASSES];
    int8_t modes[MODES];
} spread_t;

static const spread_t spreads[NOVELTY_LINES] = $spreads;

/* With 8 bits of fraction, on a straight line between the powers of two. */
static int32_t log_of(int64_t value)
{
    int32_t whole = 8;
    for (value = value < 1 ? 1 : value; value < 256; whole--) value *= 2;
    for (; value >= 512; whole++) value >>= 1;
    return whole * 256 + (int32_t)value - 256;
}

static int64_t distance(const uint16_t *rates, int best)
{
    int32_t along[MODES];
    int64_t square = 0;
    clear(along, sizeof along);
    for (int32_t n = 0; n < NOVELTY_LINES; n++) {
        const spread_t *line = &spreads[n];
        int32_t mean = INT32_C(257) * line->means[best];
        int32_t z = (((int32_t)root_of(rates[n]) - mean) * line->scale) >> 12;
        square += (int64_t)z * z;
        for (int m = 0; m < MODES; m++) along[m] += line->modes[m] * z;
    }
    for (int m = 0; m < MODES; m++) {
        int32_t part = (int32_t)(((int64_t)along[m] * MODE_GAIN) >> 22);
        square -= (int64_t)part * part;
    }
    return square;
}

static uint32_t strangeness(const spike_model_classifier *state, const int32_t *logits, int best)
{
    int32_t gaps = 0;
    for (int k = 0; k < SPIKE_MODEL_CLASSES; k++) gaps += clamp(logits[best] - logits[k], 0, 65535);
    int32_t lead = clamp((int32_t)(((int64_t)gaps * LEAD_GAIN) >> 16), 0, MOST_LEAD);
    int32_t strange = log_of(distance(state->rates[SPIKE_MODEL_POOLS / 2], best)) - lead - USUAL;
    return (uint32_t)clamp((clamp(strange, 0, 32767) * NOVELTY_GAIN) >> 8, 0, 65535);
}
