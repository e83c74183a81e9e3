/* Preloaded into a pod, this adds the seconds in the file SHIFTED_CLOCK_FILE to its time of day.
 * The monotonic clock stays right, as on a machine whose time is set wrongly. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

static int (*true_time)(clockid_t, struct timespec *);
static const volatile int64_t *shift;

__attribute__((constructor)) static void open_shift(void) {
  true_time = dlsym(RTLD_NEXT, "clock_gettime");
  shift = mmap(NULL, sizeof *shift, PROT_READ, MAP_SHARED, open(getenv("SHIFTED_CLOCK_FILE"), O_RDONLY), 0);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  int failed = true_time(clock, time);
  if (!failed && clock == CLOCK_REALTIME) {
    time->tv_sec += *shift;
  }
  return failed;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  struct timespec precise;
  int failed = clock_gettime(CLOCK_REALTIME, &precise);
  TIMESPEC_TO_TIMEVAL(time, &precise);
  return failed;
}
