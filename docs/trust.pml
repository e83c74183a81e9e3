/* How long a pod may trust the triggers and the server: one reading pod, one key, discrete time.
 * Checked: a read that starts after a write's acknowledgement never returns older data.
 *
 * freshness.pml has the sequencer, the pages and the members; here a commit is numbered at once. Writers, loaders and
 * whoever draws an epoch stand for any pod. Time may pass between any two steps, and each statement goes to any server
 * that has ever been the primary.
 *
 * Configurations, which scripts/check-model combines: LOSSES of the trigger, TAKEOVERS by a new primary, and WRITES.
 * The reads are those under the lease or, with UNLEASED, those without: the two rest on different state.
 * Each of these switches must give a counter-example, with a loss:
 *   NO_INSPECTION        the lease ignores the inspection
 *   TRUST_FROM_END       trust counts from the end of an inspection
 *   NO_CATCH_UP          an inspection counts without a poll that began after it
 *   UNCAPTURED_LEASE     an uncaptured write waits only for a lease
 *   UNCAPTURED_REPORTS   an uncaptured write is released by reports
 *   SKIP_UNRECORDED      the look-up is skipped although the write's key was not recorded
 *   SKIP_UNCHANGED       the look-up is skipped for a write that changes nothing, as none of its keys is missing
 *   REPAIR_KEEPS_EPOCH   putting the trigger back draws no epoch
 * with a takeover:
 *   NO_PULSE             an inspection commits nothing
 *   ANY_SERVER           an inspection counts although it was on another server than the pod follows
 *   UNPROVEN_STAMP       a load with a stamp does not prove its server and epoch
 *   SKIP_SERVER          a commit that skips the look-up does not compare the server either
 *   NO_WAIT              a new primary gets its epoch at once
 * with a takeover and UNLEASED:
 *   LOAD_WITHOUT_PULSE   a load without the lease needs no recent commit
 *   UNPROVEN_PULSE       it does not prove that its server is the one that took the pulse
 * and with two:
 *   WAIT_FOR_ANOTHER     a wait that began on one new primary counts for the next
 * Not modelled: a deposed primary that takes over again, and the loss of acknowledged commits. */

#ifndef LOSSES
#define LOSSES 0
#endif
#ifndef TAKEOVERS
#define TAKEOVERS 0
#endif
#ifndef WRITES
#define WRITES 1
#endif
#define LEASE 1                    /* ticks */
#define TRUST 2                    /* also what plain SQL is given, at the least */
#define SERVERS (TAKEOVERS + 1)

typedef Server {
  byte row, head;                  /* the key's version; the head, which is also the key's seq */
  byte epoch = 1;
  byte owner;                      /* the server that the epoch was drawn for */
  bool firing = true;              /* the trigger exists */
  bool intact = true;              /* and is the one of the epoch */
  bool member                      /* the pod is registered */
}
Server db[SERVERS];
byte primary;                      /* those below it are deposed: they answer, and their commits block */

byte server, epoch, applied;       /* the pod's position */
byte lease, leaseOffer;            /* ticks left of the lease, and of the one that the running poll would grant */
byte trust, trustOffer;            /* ticks left from the last inspection that counts, and from the running one */
byte trusted, inspected;           /* their servers */
bool sound, catchingUp;            /* the running one has found all in order; a poll has begun since */
byte pulse, pulsed;                /* ticks left from the last pulse, and its server */

byte sinceCommit[WRITES], drawLeft;   /* each counts down from TRUST */
byte acked;

/* One load stands for all: through Redis, its result may reach the pod at any later time. */
bool selected;
byte stampServer, stampEpoch, stampSeq, value;

#define down(t) t = (t > 0 -> t - 1 : 0)
#define max(a, b) (a > b -> a : b)
#define min(a, b) (a < b -> a : b)
#define owns(s) (db[s].owner == s)
#define reaches(e, seq) (epoch > e || (epoch == e && applied >= seq))
#if defined(NO_INSPECTION)
#define vouchedFor LEASE
#elif defined(ANY_SERVER)
#define vouchedFor trust
#else
#define vouchedFor (trusted == server -> trust : 0)
#endif
#ifdef UNPROVEN_STAMP
#define proves(s, named, e) true
#else
#define proves(s, named, e) (s == named && db[s].epoch >= e)
#endif

inline connect(s) { if :: s = 0 :: primary >= 1 -> s = 1 :: primary >= 2 -> s = 2 fi }

active proctype Clock() {
  do :: d_step { down(lease); down(leaseOffer); down(trust); down(trustOffer); down(pulse); down(drawLeft);
                 down(sinceCommit[0]); if :: WRITES > 1 -> down(sinceCommit[WRITES - 1]) :: else fi } od
}

/* Commits version w + 1, or finds it there. The look-up and the members are read at once, which is the worst case:
 * later the look-up can only fail, and the pod only join. */
inline commit(changes) {
  if :: changes -> db[primary].row++ :: else fi;
  if :: changes && db[primary].firing -> db[primary].head++ :: else fi;
#if defined(SKIP_UNRECORDED)
  foreseen = changes;
#elif defined(SKIP_UNCHANGED)
  foreseen = !changes || db[primary].firing;
#else
  foreseen = changes && db[primary].firing;
#endif
#ifdef SKIP_SERVER
  captured = foreseen || (owns(primary) && db[primary].intact);
#else
  captured = owns(primary) && (foreseen || db[primary].intact);
#endif
  foreseen = false;
  awaited = db[primary].member;
  targetEpoch = (awaited -> db[primary].epoch : 0); targetSeq = (awaited -> db[primary].head : 0);
  sinceCommit[w] = TRUST
}

#ifdef UNLEASED
#define reported true              /* the worst case */
#else
#define reported (!awaited || reaches(targetEpoch, targetSeq))
#endif
#define leaseOver (sinceCommit[w] <= TRUST - LEASE)
#if defined(UNCAPTURED_LEASE)
#define released (leaseOver || (captured && reported))
#elif defined(UNCAPTURED_REPORTS)
#define released (reported || (captured && leaseOver))
#else
#define released (captured && (reported || leaseOver))
#endif

proctype Writer(byte w) {          /* one that waits TRUST out is also plain SQL */
  bool foreseen, captured, awaited;
  byte targetEpoch, targetSeq;
  d_step { db[primary].row == w -> commit(true) }
  do
  :: d_step { commit(false) }      /* a retry, or another write of the same value */
  :: d_step { released || sinceCommit[w] == 0 ->
       acked = max(acked, w + 1);
       captured = false; awaited = false; targetEpoch = 0; targetSeq = 0; sinceCommit[w] = 0
     }
     break
  od
}

#ifdef UNLEASED
active proctype Inspector() {      /* only its pulse matters; on any other server the commit blocks, and it is given up */
  do
  :: trustOffer = TRUST;
     inspected = primary;
     d_step { pulse = trustOffer; pulsed = inspected; trustOffer = 0; inspected = 0 }
  od
}
#else
inline endInspection(counts) {
  if :: counts -> trust = trustOffer; trusted = inspected :: else fi;
  trustOffer = 0; inspected = 0; sound = false; catchingUp = false
}

active proctype Follower() {
  byte s, sawEpoch, sawHead;
  bool registered;
  do
  :: db[primary].member = true
  :: d_step { leaseOffer = LEASE; catchingUp = sound }
     atomic {                      /* one snapshot; a server that is not the epoch's gives nothing */
       connect(s);
       if
       :: owns(s) -> sawEpoch = db[s].epoch; sawHead = db[s].head; registered = db[s].member
       :: else -> s = 0; leaseOffer = 0
       fi
     }
     d_step {
       if
       :: sawEpoch > epoch -> server = s; epoch = sawEpoch; applied = sawHead
       :: sawEpoch != 0 && sawEpoch == epoch && s == server ->
          applied = max(applied, sawHead);
          if :: registered && catchingUp -> endInspection(true) :: else fi;
          if :: registered -> lease = max(lease, min(leaseOffer, vouchedFor)) :: else fi
       :: else
       fi;
       leaseOffer = 0; s = 0; sawEpoch = 0; sawHead = 0; registered = false
     }
  od
}

active proctype Inspector() {
  bool found;
  do
  :: d_step { endInspection(false); trustOffer = TRUST }   /* gives up one that no poll has followed */
     atomic {
#ifdef NO_PULSE
       connect(inspected);
#else
       inspected = primary;        /* on any other the commit blocks, and the inspection is given up */
#endif
       found = owns(inspected) && db[inspected].intact
     }
     d_step {
#ifdef TRUST_FROM_END
       trustOffer = TRUST;
#endif
#ifdef NO_CATCH_UP
       endInspection(found);
#else
       if :: found -> sound = true :: else -> endInspection(false) fi;
#endif
       found = false
     }
  od
}
#endif

#if LOSSES > 0
active proctype Triggers() {
  byte losses;
  do
  :: d_step { losses < LOSSES && db[primary].firing -> losses++; db[primary].firing = false; db[primary].intact = false }
  :: d_step { !db[primary].firing -> db[primary].firing = true }
  :: d_step { db[primary].firing && !db[primary].intact ->   /* the epoch's server stays as it is */
#ifndef REPAIR_KEEPS_EPOCH
       db[primary].epoch++;
#endif
       db[primary].intact = true
     }
  od
}
#endif

#if TAKEOVERS > 0
#define heir db[primary + 1]
active proctype Failover() {
  do
  :: atomic { primary < TAKEOVERS ->
       heir.row = db[primary].row; heir.head = db[primary].head; heir.epoch = db[primary].epoch;
       heir.owner = db[primary].owner; heir.firing = db[primary].firing; heir.intact = db[primary].intact;
       if :: heir.member = db[primary].member :: skip fi;
       if :: db[primary].head++ :: skip fi;   /* a commit that was never acknowledged stays behind */
       primary++
     }
  od
}

active proctype Adopter() {        /* draws the epoch of a new primary */
  byte found;
  do
  :: d_step { !owns(primary) && found != primary ->
       found = primary;
#ifndef NO_WAIT
       drawLeft = TRUST
#endif
     }
#ifdef WAIT_FOR_ANOTHER
  :: d_step { !owns(primary) && found != 0 && drawLeft == 0 ->
#else
  :: d_step { !owns(primary) && found == primary && drawLeft == 0 ->
#endif
       db[primary].epoch++; db[primary].owner = primary; found = 0
     }
  od
}
#endif

/* A read is judged as it arrives, with its SELECT at once: a server's row only gets newer. */
#ifdef UNLEASED
#if defined(LOAD_WITHOUT_PULSE)
#define hasPulse(s) true
#elif defined(UNPROVEN_PULSE)
#define hasPulse(s) (pulse > 0)
#else
#define hasPulse(s) (pulse > 0 && s == pulsed)
#endif

active proctype Reader() {         /* with no recent pulse it commits one, on its own connection */
  byte s;
  do
  :: atomic { connect(s); if :: hasPulse(s) || s == primary -> assert(db[s].row >= acked) :: else fi; s = 0 }
  od
}
#else
active proctype Reader() {
  byte s;
  do
  :: d_step { lease > 0 && selected && stampEpoch == epoch && stampSeq >= applied -> assert(value >= acked) }
  :: atomic { lease > 0 -> connect(s); if :: proves(s, server, epoch) -> assert(db[s].row >= acked) :: else fi; s = 0 }
  od
}

active proctype Loader() {         /* on any pod, at a position that a poll gave it; the last version is never stale */
  byte s;
  do
  :: atomic { !selected ->
       connect(s);
       if :: owns(s) -> stampServer = s; stampEpoch = db[s].epoch; stampSeq = db[s].head :: else fi;
       s = 0
     }
  :: atomic { !selected && stampEpoch != 0 ->
       connect(s);
       if :: proves(s, stampServer, stampEpoch) && db[s].row < WRITES -> value = db[s].row; selected = true :: else fi;
       s = 0
     }
  od
}
#endif

init { atomic { run Writer(0); if :: WRITES > 1 -> run Writer(1) :: else fi } }
