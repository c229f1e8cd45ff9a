/* Decides which threads get taps of their own, when not all can. */
#pragma once

#include "collect/attach/process.h"

/* Zeroed but for the pursuit, it has no candidates. */
struct election {
    struct pursuit *pursuit;
    ARRAY(struct thread *) candidates;
    size_t holders;
};

/* Its threads stand if they need a tap; with busy_only, if they have also run lately. */
void election_enter(struct election *election, struct process *process, bool thread_rows,
                    bool busy_only);

/* Gives at most that many seats to the busiest, as descriptors allow. Returns how many lost. */
size_t election_hold(struct election *election, size_t seats);
