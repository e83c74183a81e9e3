/* Levee's freshness protocol: two pods (one joins late), one key, two writes, discrete time.
 * Checked: a read that starts after a write's acknowledgement never returns older data.
 *
 *   scripts/check-model runs it, as it stands and with each switch.
 *
 * Time may pass between any two steps, so every pause is covered. Each of these switches must give a counter-example:
 *   NO_STAMP             a change evicts the key, and entries are not compared
 *   LEASE_FROM_END       the lease counts from the end of a poll
 *   NO_MARK              a member is deleted without being marked
 *   REPLAY_SKIPS         a replay skips the barrier
 *   REPORT_PAGES         a pod reports after each page, not only at the head
 *   SAME_ID              a marked pod registers again under its old id
 *   JOIN_UNLEASED        a read without the lease joins a load in flight
 *   LAX + MEMBERS_EARLY  members are read before the sequencer commits
 *   LAX + PLAIN_SQL      a plain SQL write counts as acknowledged one lease after its commit
 * LAX alone renews the lease whatever is pending and times the barrier from the sequencing. It passes.
 *
 * The configuration OWN_COMMIT has only pod 0, and no reaper. That pod may make either write, and makes one of another
 * key. It applies each from the sequencer's answer. Its switches:
 *   OWN_GAP              it does so although the row does not follow on its position
 *   OWN_RENEWS           doing so renews the lease
 *   POLL_MOVES_BACK      a poll that was under way puts its older numbers in place
 *
 * A write whose own commit numbers it is the case in which the writer's first two steps follow at once.
 * The model lets a key's row move to a later page when it changes again. Levee's log only appends, which is
 * safer: every page of it is complete up to its last row.
 * trust.pml has lost triggers and failovers. Not modelled: restores of MySQL, trimming, the id filter, clock drift. */

#ifndef LEASE
#define LEASE 1                    /* ticks */
#endif
#define ABSENT 0
#define LIVE   1
#define MARKED 2

byte row, head, keySeq;            /* MySQL: the key's version; the head; the key's seq in `changes` */
bool pending;
byte member[3];                    /* ids 0 and 1 are the pods' first; 2 is pod 0's second */
byte reported[3];                  /* a writer that never hears a report takes the time-out */

byte applied[2], lastChange[2];
byte lease[2], offer[2];           /* ticks left of the lease, and of the one that the running poll would grant */
byte waitLeft[2], markLeft;

/* A stale answer needs only one entry, so one load stands for all. From its SELECT on, its result may reach either pod
 * at any time: by joining it in flight, from L1, or from a Redis that was written late, rolled back or failed over. */
bool selected, stored;
byte asOf, value;

byte acked;

#define down(t) t = (t > 0 -> t - 1 : 0)
#define max(a, b) (a > b -> a : b)
#define liveSet ((member[0] != ABSENT) | (member[1] != ABSENT) << 1 | (member[2] != ABSENT) << 2)
#define heard(i) (!(set & 1 << i) || reported[i] >= target)
#ifdef LAX
#define restart(w) waitLeft[w] = LEASE
#else
#define restart(w) skip
#endif
#ifdef JOIN_UNLEASED
#define leased(p) true
#else
#define leased(p) (lease[p] > 0)
#endif

inline sequence() { if :: pending -> head++; keySeq = head; pending = false :: else fi }

inline acknowledge(w) { acked = (acked > w -> acked : w + 1); target = 0; set = 0; waitLeft[w] = 0 }

#ifdef OWN_COMMIT
#ifdef OWN_GAP
#define follows(base) (applied[0] <= base)
#else
#define follows(base) (applied[0] == base)
#endif

inline applyOwn(base, seq, hasKey) {
  if
  :: follows(base) && seq > base ->
     applied[0] = seq; reported[0] = seq;
     if :: hasKey -> lastChange[0] = seq :: else fi;
#ifdef OWN_RENEWS
     lease[0] = LEASE
#endif
  :: else
  fi
}

proctype OtherKeyWriter() {        /* its row also takes what is pending */
  byte base, seq;
  bool hasKey;
  d_step { base = head; hasKey = pending; if :: pending -> sequence() :: else -> head++ fi; seq = head }
  d_step { applyOwn(base, seq, hasKey); base = 0; seq = 0; hasKey = false }
}
#endif

proctype Clock() {
  do :: d_step { down(lease[0]); down(lease[1]); down(offer[0]); down(offer[1]);
                 down(waitLeft[0]); down(waitLeft[1]); down(markLeft) } od
}

proctype Writer(bit w) {           /* writes version w + 1 */
  byte target, set;
#ifdef OWN_COMMIT
  byte base;
#endif
  d_step { row == w -> row++; pending = true; waitLeft[w] = LEASE }   /* commit, with the trigger's row */
  do
#ifdef REPLAY_SKIPS
  :: atomic { acknowledge(w); goto done }
#else
  :: waitLeft[w] = LEASE           /* the pod crashes here; a retry may come, which changes nothing */
#endif
#if !defined(LAX) || defined(PLAIN_SQL)
  :: atomic { waitLeft[w] == 0 -> acknowledge(w); goto done }   /* a lease after the commit, sequenced or not */
#endif
#ifdef OWN_COMMIT
  :: d_step { pending -> base = head; sequence(); target = head; set = liveSet }
     d_step { applyOwn(base, target, true); base = 0 }
     break
#endif
#ifdef MEMBERS_EARLY
  :: set = liveSet; d_step { sequence(); target = head; restart(w) }; break
#else
  :: d_step { sequence() }; d_step { target = head; set = liveSet; restart(w) }; break
#endif
  od;
  atomic { (heard(0) && heard(1) && heard(2)) || waitLeft[w] == 0 -> acknowledge(w) }
done:
  false
}

/* Pod 0 may be reaped and register again, and may read a partial page. Pod 1 joins late. */
proctype Follower(bit p) {
  byte id = p, from, sawHead, sawKey;
  bool drained;
  member[id] = LIVE;
  do
  :: atomic {
       offer[p] = LEASE; from = applied[p];
#ifndef LAX
       if :: sequence(); drained = true :: skip fi
#endif
     }
     d_step {                      /* one snapshot */
       sawHead = head; sawKey = (keySeq > from -> keySeq : 0); from = 0;
#ifdef LAX
       drained = true;
#endif
#ifdef LEASE_FROM_END
       drained = member[id] == LIVE && (drained || !pending)
#else
       if :: member[id] == LIVE && (drained || !pending) :: else -> offer[p] = 0 fi;
       drained = false
#endif
     }
     d_step {
#ifdef NO_STAMP
       if :: sawKey > lastChange[p] -> stored = false :: else fi;
#endif
#ifdef LEASE_FROM_END
       offer[p] = (drained -> LEASE : 0); drained = false;
#endif
#ifdef POLL_MOVES_BACK
       lastChange[p] = (sawKey > 0 -> sawKey : lastChange[p]); applied[p] = sawHead;
#else
       lastChange[p] = max(lastChange[p], sawKey); applied[p] = max(applied[p], sawHead);
#endif
       reported[id] = applied[p];
       lease[p] = max(lease[p], offer[p]);
       offer[p] = 0; sawHead = 0; sawKey = 0
     }
  :: d_step { p == 0 && keySeq > applied[p] + 1 ->   /* a page of other keys' rows, which ends before this key's row */
       applied[p] = keySeq - 1;
#ifdef REPORT_PAGES
       reported[id] = applied[p]
#endif
     }
  :: d_step { id == 0 && member[id] != LIVE ->
#ifndef SAME_ID
       id = 2;
#endif
       member[id] = LIVE
     }
  od
}

proctype Reaper() {                /* may suspect the member at any time, rightly or not */
  d_step {
    member[0] == LIVE;
#ifndef NO_MARK
    member[0] = MARKED;
#endif
    markLeft = LEASE
  }
  d_step { markLeft == 0 -> member[0] = ABSENT }
}

proctype Loader() {                /* on whichever pod gives the higher stamp; a load of the last version is never stale */
  d_step { row < 2 -> asOf = (applied[0] > applied[1] -> applied[0] : applied[1]) }
  d_step { row < 2 -> value = row; selected = true }
#ifdef NO_STAMP
  ; stored = true
#endif
}

/* A read arrives. One that cannot use the entry sends a SELECT of its own, which is fresh. Arrival is the worst moment
 * to judge: `lastChange` only rises afterwards. */
proctype Reader() {
  do
#ifdef NO_STAMP
  :: d_step { stored && (leased(0) || leased(1)) -> assert(value >= acked) }
#else
  :: d_step { selected && leased(0) && asOf >= lastChange[0] -> assert(value >= acked) }
  :: d_step { selected && leased(1) && asOf >= lastChange[1] -> assert(value >= acked) }
#endif
  od
}

init {
  atomic {
    run Clock(); run Reader(); run Loader(); run Writer(0); run Writer(1); run Follower(0);
#ifdef OWN_COMMIT
    run OtherKeyWriter()
#else
    run Follower(1); run Reaper()
#endif
  }
}
