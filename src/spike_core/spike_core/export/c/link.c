/* ---- The link: each line gets one bit in every STRIDE ticks ----
 *
 * The bit stands for the line's step of spikes, and the rest is carried over to its next bit.
 */

#define LINK_VERSION $version
#define IDENTITY UINT64_C($identity)
#define CRC_OF_IDENTITY $crc_start
#define STRIDE $stride
#define SLOTS ((SPIKE_MODEL_LINES + STRIDE - 1) / STRIDE) /* per tick */
#define MOST_TALLY $most_tally
#define FRAME_TICKS $frame_ticks
#define SEQUENCES $sequences
#define HELLO_EVERY $hello_every

static const uint8_t steps[SPIKE_MODEL_LINES] = $steps;

/* CRC-16 with the polynomial 0x1021, a byte at a time. */
static uint16_t crc_after(uint16_t crc, uint8_t byte)
{
    uint32_t x = (uint32_t)(crc >> 8) ^ byte;
    x ^= x >> 4;
    return (uint16_t)((uint32_t)crc << 8 ^ x << 12 ^ x << 5 ^ x);
}

/* Fills the frame's last two bytes with its checksum, and writes it with COBS and a zero. */
static uint8_t *put_frame(uint8_t *out, uint8_t *frame, uint32_t size, uint16_t crc)
{
    for (uint32_t n = 0; n < size - 2; n++) crc = crc_after(crc, frame[n]);
    frame[size - 2] = (uint8_t)(crc >> 8);
    frame[size - 1] = (uint8_t)crc;

    uint8_t *code = out++; /* says how far it is to the next zero */
    for (uint32_t n = 0; n < size; n++) {
        if (frame[n]) *out++ = frame[n];
        if (!frame[n] || out - code == 255) {
            *code = (uint8_t)(out - code);
            code = out++;
        }
    }
    *code = (uint8_t)(out - code);
    *out++ = 0;
    return out;
}

static uint8_t *put_hello(uint8_t *out, uint32_t frames)
{
    uint8_t hello[1 + 8 + 4 + 2];
    uint64_t identity = IDENTITY;
    hello[0] = LINK_VERSION;
    for (int n = 0; n < 8; n++, identity >>= 8) hello[1 + n] = (uint8_t)identity;
    for (int n = 0; n < 4; n++, frames >>= 8) hello[9 + n] = (uint8_t)frames;
    return put_frame(out, hello, sizeof hello, 0xFFFF);
}

static void fill_slots(spike_model_link *link)
{
    uint32_t place = (uint32_t)link->ticks * SLOTS;
    for (int32_t n = link->phase; n < SPIKE_MODEL_LINES; n += STRIDE, place++) {
        int32_t tally = link->tally[n];
        if (2 * tally >= steps[n]) {
            link->frame[1 + place / 8] |= (uint8_t)(1u << place % 8);
            tally -= steps[n];
        }
        link->tally[n] = (int16_t)(tally > MOST_TALLY ? MOST_TALLY : tally);
    }
    if (++link->phase == STRIDE) link->phase = 0;
}

void spike_model_reset_link(spike_model_link *link)
{
    clear(link, sizeof *link);
}

uint32_t spike_model_pack(spike_model_link *link, const uint8_t spikes[SPIKE_MODEL_LINES],
                          uint8_t bytes[SPIKE_MODEL_LINK_BYTES])
{
    uint8_t *out = bytes;
    UNROLLED
    for (int32_t n = 0; n < SPIKE_MODEL_LINES; n++)
        link->tally[n] = (int16_t)(link->tally[n] + spikes[n]);
    fill_slots(link);
    if (++link->ticks < FRAME_TICKS) return 0;

    if (link->frames == 0) *out++ = 0; /* ends whatever a reboot cut short, or a boot loader said */
    if (link->since_hello == 0) out = put_hello(out, link->frames);
    link->frame[0] = link->sequence;
    out = put_frame(out, link->frame, sizeof link->frame, CRC_OF_IDENTITY);

    clear(link->frame, sizeof link->frame);
    link->ticks = 0;
    link->frames++;
    link->sequence = (uint8_t)(link->sequence + 1 < SEQUENCES ? link->sequence + 1 : 0);
    if (++link->since_hello == HELLO_EVERY) link->since_hello = 0;
    return (uint32_t)(out - bytes);
}
