/* Written by `spike export`. It uses integers only, no heap and no library.
 *
 * Call spike_model_encode() at every tick, and pass its spikes to the link, to the classifier,
 * or to both. You own every state. A state of all zeros is at rest, as after its reset function.
 */
#ifndef SPIKE_MODEL_H
#define SPIKE_MODEL_H

#include <stdint.h>

$sizes

/* What one count of each channel is worth, in the units that the model was trained in. */
#define SPIKE_MODEL_UNITS_PER_COUNT $units

#ifdef __cplusplus
extern "C" {
#endif

extern const char *const spike_model_channel_names[SPIKE_MODEL_CHANNELS];
extern const char *const spike_model_class_names[SPIKE_MODEL_CLASSES];

/* The encoder: counts in, and a 0 or 1 for each spike line out. Any count is safe. */

typedef struct {
    int32_t real, imag;
} spike_model_phasor;

typedef struct {
#if SPIKE_MODEL_RESONATORS
    spike_model_phasor phasor[SPIKE_MODEL_NEURONS];
#if SPIKE_MODEL_SLOWED
    uint16_t voltage[SPIKE_MODEL_NEURONS];
#endif
    int16_t last_input[SPIKE_MODEL_CHANNELS];
    uint8_t started;
#else
    int32_t current[SPIKE_MODEL_NEURONS], voltage[SPIKE_MODEL_NEURONS];
#endif
} spike_model_encoder;

void spike_model_reset_encoder(spike_model_encoder *encoder);
void spike_model_encode(spike_model_encoder *encoder, const int32_t counts[SPIKE_MODEL_CHANNELS],
                        uint8_t spikes[SPIKE_MODEL_LINES]);

/* The link: spikes in, and bytes for bridge_node out. */

typedef struct {
    uint32_t frames;
    int16_t tally[SPIKE_MODEL_LINES];
    uint16_t ticks;
    uint8_t sequence, phase, since_hello;
    uint8_t frame[1 + SPIKE_MODEL_PAYLOAD_BYTES + 2];
} spike_model_link;

void spike_model_reset_link(spike_model_link *link);
/* Returns how many bytes to send, which on most ticks is 0. */
uint32_t spike_model_pack(spike_model_link *link, const uint8_t spikes[SPIKE_MODEL_LINES],
                          uint8_t bytes[SPIKE_MODEL_LINK_BYTES]);

/* The classifier: spikes in, and a label out. */

#define SPIKE_MODEL_CERTAIN 32768 /* a probability of 1 */
#define SPIKE_MODEL_NOVEL 4096    /* a novelty of 1 */

typedef struct {
    uint16_t best;       /* the likeliest class; in a model of events, the one that lasts, or 0 */
    uint16_t confidence; /* its probability */
    uint16_t novelty;    /* how unlike all that was taught the input is */
    uint8_t known;       /* if not, the label is "unknown" */

    uint8_t event;             /* 1 on the one tick on which an event or an alarm is reported */
    uint16_t event_confidence; /* the probability that it is real, and has this name */
    uint16_t channel;          /* most to blame for an alarm; SPIKE_MODEL_CHANNELS if none is */
    uint32_t event_age;        /* ticks since it began */
} spike_model_label;

typedef struct {
#if SPIKE_MODEL_HIDDEN
    int32_t current[SPIKE_MODEL_HIDDEN], voltage[SPIKE_MODEL_HIDDEN];
    uint8_t fired[SPIKE_MODEL_HIDDEN];
#endif
#if SPIKE_MODEL_EVENTS
    int32_t evidence, sums[SPIKE_MODEL_CLASSES];
#endif
#if SPIKE_MODEL_EVENTS || SPIKE_MODEL_ALARMS
    uint32_t stirred, quiet;
    uint16_t lasting;
#endif
    uint32_t age;
    uint16_t dither;
    uint16_t rates[SPIKE_MODEL_POOLS][SPIKE_MODEL_POOLED];
    uint16_t scores[SPIKE_MODEL_CLASSES]; /* each class's probability */
    spike_model_label label;
    uint8_t tally[SPIKE_MODEL_POOLED];
    uint8_t waiting, in_segment;
} spike_model_classifier;

void spike_model_reset_classifier(spike_model_classifier *classifier);
/* Returns the label of a stream. It is worked out anew every SPIKE_MODEL_BATCH ticks. */
const spike_model_label *spike_model_classify(spike_model_classifier *classifier,
                                              const uint8_t spikes[SPIKE_MODEL_LINES]);

/* A segment has one label, at its end. Between these two, encode and classify as usual. */
void spike_model_begin_segment(spike_model_encoder *encoder, spike_model_classifier *classifier);
const spike_model_label *spike_model_end_segment(spike_model_classifier *classifier);

/* The name of the label's class, or "unknown". */
const char *spike_model_name(const spike_model_label *label);

#ifdef __cplusplus
}
#endif
#endif
