/* ---- Pooling: each line's spikes become one mean rate, or three ----
 *
 * The pooled lines are ROOTS of the encoder's, and then the last hidden layer's neurons.
 */

#define ROOTS $roots
#define ORDERED $ordered
#define ONE UINT32_C(32768)        /* of a gain */
#define FULL_RATE UINT32_C(65535)  /* a spike on every tick */
#define OLDEST (UINT32_C(1) << 24) /* ticks */
#define LEAST_SEGMENT_GAIN 32u     /* below this, a gain has too few bits */

/* The weight of a new batch of ticks in a stream. */
static const uint16_t leaks[SPIKE_MODEL_POOLS][SPIKE_MODEL_POOLED] = $leaks;

INLINE uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* A count of ticks stops before it could wrap. */
INLINE uint32_t later(uint32_t ticks, uint32_t more)
{
    return ticks + more < OLDEST ? ticks + more : OLDEST;
}

/* Moves a mean towards a new value. Both have 16 bits. A varying dither makes the rounding fair. */
INLINE uint16_t towards(uint16_t mean, uint32_t value, uint32_t gain, uint16_t dither)
{
    return (uint16_t)(mean + ((((int32_t)value - mean) * (int32_t)gain + dither) >> 15));
}

static void count_spikes(spike_model_classifier *state, const uint8_t *spikes)
{
    uint8_t *tally = state->tally;
    for (int32_t n = 0; n < ROOTS; n++) tally[n] = (uint8_t)(tally[n] + spikes[n]);
#if SPIKE_MODEL_HIDDEN
    for (int32_t n = ROOTS; n < SPIKE_MODEL_POOLED; n++)
        tally[n] = (uint8_t)(tally[n] + state->fired[SPIKE_MODEL_HIDDEN - SPIKE_MODEL_POOLED + n]);
#endif
    state->waiting++;
}

#if SPIKE_MODEL_POOLS == 3
/* The early, middle and late parts of a segment. Each batch moves weight from late to early. */
static void pool_in_order(spike_model_classifier *state, uint32_t per_spike, uint32_t g)
{
    uint32_t k = ONE - g, kg = k * g >> 15, kk = k * k >> 15;
    uint32_t kgg = kg * g >> 15, kkg = kk * g >> 14, kkk = kk * k >> 15;
    for (int32_t n = 0; n < SPIKE_MODEL_POOLED; n++) {
        uint32_t fresh = state->tally[n] * per_spike;
        uint32_t early = state->rates[0][n], middle = state->rates[1][n], late = state->rates[2][n];
        early = k * early + kg * middle + kgg * late + (g - kg - kgg) * fresh;
        middle = kk * middle + kkg * late + (ONE - kk - kkg) * fresh;
        late = kkk * late + (ONE - kkk) * fresh;
        state->rates[0][n] = (uint16_t)((early + state->dither) >> 15);
        state->rates[1][n] = (uint16_t)((middle + state->dither) >> 15);
        state->rates[2][n] = (uint16_t)((late + state->dither) >> 15);
    }
}
#endif

/* Takes in the ticks that wait. Returns their weight in a plain mean of all the ticks. */
static uint32_t pool(spike_model_classifier *state)
{
    state->age = later(state->age, state->waiting);
    state->dither = (uint16_t)((state->dither + 20251u) % ONE); /* 0.618 of the way round */
    uint32_t young = state->waiting * ONE / state->age, per_spike = FULL_RATE / state->waiting;
    uint32_t g = larger(young, state->in_segment ? LEAST_SEGMENT_GAIN : leaks[0][0]);
#if SPIKE_MODEL_POOLS == 3
    if (state->in_segment || ORDERED)
        pool_in_order(state, per_spike, g);
    else
#endif
        for (int p = 0; p < SPIKE_MODEL_POOLS; p++)
            for (int32_t n = 0; n < SPIKE_MODEL_POOLED; n++) {
                uint32_t gain = state->in_segment ? g : larger(young, leaks[p][n]);
                uint32_t fresh = state->tally[n] * per_spike;
                state->rates[p][n] = towards(state->rates[p][n], fresh, gain, state->dither);
            }
    clear(state->tally, sizeof state->tally);
    state->waiting = 0;
    return young;
}
