package dev.levee.faults;

import dev.levee.stack.Pod;
import dev.levee.stack.Unchecked;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Something that goes wrong and is then mended, with what the victim and the other pod owe their
 * clients meanwhile.
 */
record Fault(
    String name, Service victim, Service other, Set<Trait> traits, Consumer<Scene> action) {
  enum Trait {
    /** Shows its worst after some seconds, when a silent pod or Redis node has been given up. */
    SLOW_TO_BITE,
    /** Committed data goes back in time, so no sale runs. */
    LOSES_COMMITS,
    /** Pods are told to stop, so they may say that they are not ready. */
    STOPS_PODS
  }

  record Scene(Rig rig, CatalogClients catalog, int victim, Duration length) {
    Pod pod() {
      return rig.pod(victim);
    }

    void during(Runnable harm, Runnable mend) {
      try {
        harm.run();
        Unchecked.sleep(length);
      } finally {
        mend.run();
      }
    }

    /** Does a momentary harm three times a second. */
    void repeat(Runnable harm) {
      long end = System.nanoTime() + length.toNanos();
      do {
        harm.run();
        Unchecked.sleep(Duration.ofMillis(333));
      } while (System.nanoTime() < end);
    }
  }

  static Fault of(String name, Service both, Consumer<Scene> action, Trait... traits) {
    return of(name, both, both, action, traits);
  }

  static Fault of(
      String name, Service victim, Service other, Consumer<Scene> action, Trait... traits) {
    return new Fault(name, victim, other, Set.of(traits), action);
  }

  /** This fault, with one of Redis at the same time. That one excuses nothing. */
  Fault whileRedisIs(Fault redis) {
    return new Fault(
        name + " and " + redis.name,
        victim,
        other,
        traits,
        scene -> {
          CompletableFuture<Void> second =
              CompletableFuture.runAsync(
                  () -> redis.action.accept(scene), task -> new Thread(task).start());
          action.accept(scene);
          second.join();
        });
  }

  @Override
  public String toString() {
    return name;
  }
}
