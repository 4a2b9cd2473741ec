#include "base/blind_spots.h"

#include "base/recording.h"

static uint32_t hindered[PP_BLIND_SPOT_KINDS] = {[PP_BLIND_NO_PLUGIN] = PP_PROBED_WORDS};

void pp_add_blind_spot(enum pp_blind_spot spot, uint32_t words) {
    __atomic_or_fetch(&hindered[spot], words, __ATOMIC_RELAXED);
    __atomic_or_fetch(&pp.header->blind_spots[spot], words, __ATOMIC_RELAXED);
}

void pp_remove_blind_spot(enum pp_blind_spot spot) {
    pp.header->blind_spots[spot] = hindered[spot] = 0;
}

void pp_describe_blind_spots(void) {
    for (size_t spot = 0; spot < PP_BLIND_SPOT_KINDS; spot++)
        pp.header->blind_spots[spot] = hindered[spot];
}

uint32_t pp_words_hindered_by(enum pp_blind_spot spot) {
    return hindered[spot];
}

const char *pp_blind_spot_text(enum pp_blind_spot spot) {
    static const char *const texts[] = {
#define PP_BLIND_SPOT(name, text) text,
#include "profplug/blind_spots.def"
    };
    return texts[spot];
}
