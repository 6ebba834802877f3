/* ---- The encoder's neurons: damped resonators, each behind a level ----
 *
 *   u[t] = mix . x[t], where x is the input or its change
 *   z[t] = pole z[t-1] + u[t]
 *   A neuron is above its level if Re(read z[t]) is, or if its envelope |z[t]| is.
 *
 * Each neuron's unit is such that no input can take |z| past 2^30.
 */

#define DRIVE_SHIFT $shift
#define CHARGED 32768u

/* Two channels share a word, since many processors multiply both in one instruction. */
#define PAIRS ((SPIKE_MODEL_CHANNELS + 1) / 2)
#define PAIR(low, high) ((uint32_t)(uint16_t)(low) | (uint32_t)(uint16_t)(high) << 16)

typedef spike_model_phasor phasor_t;

typedef struct {
    uint32_t mix[PAIRS];
    int32_t pole_real, pole_imag, read_real, read_imag; /* 2^31 is 1 */
    int32_t level;
    uint16_t line;
    uint16_t charge; /* that a tick above the level adds; the neuron fires at CHARGED */
} resonator_t;

/* They are sorted by kind, and each kind starts where the one before it ends. */
#define WAVES_END $waves_end
#define CHANGE_WAVES_END $change_waves_end
#define ENVELOPES_END $envelopes_end

/* An envelope with a read_real of 1 fires below its level instead, as for a stuck channel. */
#define ANY_BELOW $any_below

static const resonator_t resonators[SPIKE_MODEL_NEURONS] = $resonators;

INLINE int32_t drive_of(const uint32_t *mix, const uint32_t *x)
{
    int32_t sum = 0;
#if defined(__GNUC__) && defined(__ARM_FEATURE_SIMD32)
    __asm__("smuad %0, %1, %2" : "=r"(sum) : "r"(mix[0]), "r"(x[0]));
    UNROLLED
    for (int p = 1; p < PAIRS; p++)
        __asm__("smlad %0, %1, %2, %0" : "+r"(sum) : "r"(mix[p]), "r"(x[p]));
#else
    for (int p = 0; p < PAIRS; p++) {
        sum += (int32_t)(int16_t)(mix[p] & 0xFFFFu) * (int16_t)(x[p] & 0xFFFFu);
        sum += (int32_t)(int16_t)(mix[p] >> 16) * (int16_t)(x[p] >> 16);
    }
#endif
    return sum;
}

/* (a b + c d) / 2^32 */
INLINE int32_t high_sum(int32_t a, int32_t b, int32_t c, int32_t d)
{
    return (int32_t)(((int64_t)a * b + (int64_t)c * d) >> 32);
}

INLINE void resonate(const resonator_t *r, const uint32_t *x, phasor_t *z)
{
    int32_t drive = drive_of(r->mix, x), real = z->real, imag = z->imag;
    z->real = 2 * high_sum(r->pole_real, real, r->pole_imag, -imag) + (drive >> DRIVE_SHIFT);
    z->imag = 2 * high_sum(r->pole_imag, real, r->pole_real, imag);
}

static void run_waves(int32_t first, int32_t end, const uint32_t *source, phasor_t *phasors,
                      uint8_t *above)
{
    uint32_t x[PAIRS]; /* a copy, which can stay in registers */
    UNROLLED
    for (int p = 0; p < PAIRS; p++) x[p] = source[p];
    phasor_t *z = phasors + first;
    for (const resonator_t *r = resonators + first; r < resonators + end; r++, z++) {
        resonate(r, x, z);
        int32_t margin = r->level - high_sum(r->read_real, z->real, r->read_imag, z->imag);
        above[r->line] = (uint8_t)((uint32_t)margin >> 31); /* its sign */
    }
}

static void run_envelopes(int32_t first, int32_t end, const uint32_t *source, phasor_t *phasors,
                          uint8_t *above)
{
    uint32_t x[PAIRS];
    UNROLLED
    for (int p = 0; p < PAIRS; p++) x[p] = source[p];
    phasor_t *z = phasors + first;
    for (const resonator_t *r = resonators + first; r < resonators + end; r++, z++) {
        resonate(r, x, z);
        int64_t square = (int64_t)z->real * z->real + (int64_t)z->imag * z->imag;
        above[r->line] = (uint8_t)((uint64_t)((int64_t)r->level * r->level - square) >> 63);
    }
}

#if SPIKE_MODEL_SLOWED
/* A busy neuron fires on only a share of its ticks above the level. */
static void slow_down(uint16_t *voltage, uint8_t *spikes)
{
    for (const resonator_t *r = resonators; r < resonators + SPIKE_MODEL_NEURONS; r++) {
        uint32_t line = r->line, charge = spikes[line] ? r->charge : 0u;
        uint32_t stagger = line * 20252u; /* so that such neurons do not fire in step */
        spikes[line] = (voltage[line] + stagger) % CHARGED + charge >= CHARGED;
        voltage[line] = (uint16_t)((voltage[line] + charge) % CHARGED);
    }
}
#endif

/* Since the last tick. The first tick has none. */
INLINE int32_t change_of(spike_model_encoder *encoder, const int16_t *inputs, int c)
{
    int32_t change = (int32_t)inputs[c] - encoder->last_input[c];
    encoder->last_input[c] = inputs[c];
    return clamp(change * encoder->started, -32768, 32767);
}

static void run_neurons(spike_model_encoder *encoder, const int16_t *inputs, uint8_t *spikes)
{
    uint32_t now[PAIRS], change[PAIRS];
    for (int c = 0; c < SPIKE_MODEL_CHANNELS; c += 2) {
        int next = c + 1 < SPIKE_MODEL_CHANNELS ? c + 1 : c; /* a spare half has a weight of 0 */
        int32_t first_change = change_of(encoder, inputs, c);
        now[c / 2] = PAIR(inputs[c], inputs[next]);
        change[c / 2] = PAIR(first_change, change_of(encoder, inputs, next));
    }
    encoder->started = 1;
    run_waves(0, WAVES_END, now, encoder->phasor, spikes);
    run_waves(WAVES_END, CHANGE_WAVES_END, change, encoder->phasor, spikes);
    run_envelopes(CHANGE_WAVES_END, ENVELOPES_END, now, encoder->phasor, spikes);
    run_envelopes(ENVELOPES_END, SPIKE_MODEL_NEURONS, change, encoder->phasor, spikes);
#if ANY_BELOW
    for (int32_t n = CHANGE_WAVES_END; n < SPIKE_MODEL_NEURONS; n++)
        spikes[resonators[n].line] ^= (uint8_t)resonators[n].read_real;
#endif
#if SPIKE_MODEL_SLOWED
    slow_down(encoder->voltage, spikes);
#endif
}
