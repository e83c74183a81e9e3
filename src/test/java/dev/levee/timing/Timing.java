package dev.levee.timing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a test that a busy machine can fail. It may be run again, alone, if it fails through {@link
 * Deadline} or on an unexpected 503. So it must check values first, and deadlines last.
 */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Tag("timing")
@ExtendWith(TimingExtension.class)
public @interface Timing {}
