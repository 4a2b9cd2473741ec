#include "process/stop.h"

#include "base/blind_spots.h"
#include "base/clock.h"
#include "base/filters.h"
#include "base/message.h"
#include "control/counting.h"
#include "control/subsystems.h"
#include "heap/blocks.h"
#include "service/thread.h"

void pp_stop_recording(enum pp_blind_spot why, const char *detail) {
    pp_park_service();
    pp_say(pp.tracked ? "recording stops here: " : "not recording: ", pp_blind_spot_text(why),
           detail ? " (" : "", detail ? detail : "", detail ? ")" : "");
    pp_add_blind_spot(why, PP_EVERY_WORD);
    uint32_t last_counted = pp.header->counting;
    pp_count_words(0);
    pp.header->counting = last_counted;
    pp_tell_subsystems_in_reverse(end_recording);
    pp_publish(&pp.tracked, 0);
    pp_publish(&pp_block_filter, NULL); /* so that no free finds a sampled block */
    pp_refine_clock(true);
    pp.header->ended = pp_now();
    pp_close_recording();
    pp_end_system_calls();
}
