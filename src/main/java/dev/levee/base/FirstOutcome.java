package dev.levee.base;

import com.google.common.util.concurrent.Runnables;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.smallrye.mutiny.subscription.UniSubscription;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes on the first item or failure that it is given, from any thread. Every hit makes one, so it
 * takes no lock.
 */
final class FirstOutcome<T> implements UniSubscriber<T> {
  private static final Runnable NOTHING = Runnables.doNothing();

  private final Consumer<T> onItem;
  private final Consumer<Throwable> onFailure;

  /** Empty once the outcome has come. */
  private final AtomicReference<@Nullable Runnable> cleanUp = new AtomicReference<>(NOTHING);

  FirstOutcome(Consumer<T> onItem, Consumer<Throwable> onFailure) {
    this.onItem = onItem;
    this.onFailure = onFailure;
  }

  boolean hasCome() {
    return cleanUp.get() == null;
  }

  /** Runs the task when the outcome comes, or now if it has. */
  void thenRun(Runnable task) {
    if (!cleanUp.compareAndSet(NOTHING, task)) {
      task.run();
    }
  }

  @Override
  public void onSubscribe(UniSubscription subscription) {}

  @Override
  public void onItem(T item) {
    if (isFirst()) {
      try {
        onItem.accept(item);
      } catch (RuntimeException failure) {
        onFailure.accept(failure);
      }
    }
  }

  @Override
  public void onFailure(Throwable failure) {
    if (isFirst()) {
      onFailure.accept(failure);
    }
  }

  private boolean isFirst() {
    Runnable task = cleanUp.getAndSet(null);
    if (task != null) {
      task.run();
    }
    return task != null;
  }
}
