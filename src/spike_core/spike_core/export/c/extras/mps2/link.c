/* Example firmware: the encoder alone, which sends its spikes to bridge_node. */
#include "../../spike_model.h"
#include "board.h"

static spike_model_encoder encoder;
static spike_model_link link;

int main(void)
{
    int32_t counts[SPIKE_MODEL_CHANNELS];
    uint8_t spikes[SPIKE_MODEL_LINES], bytes[SPIKE_MODEL_LINK_BYTES];
    while (board_read_sensor(counts)) {
        spike_model_encode(&encoder, counts, spikes);
        board_send(bytes, spike_model_pack(&link, spikes, bytes));
    }
    return 0;
}
