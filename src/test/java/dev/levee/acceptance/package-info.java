/**
 * What Levee promises on a good day, checked from outside against packaged pods. The large trials
 * run at full size with {@code -Dlevee.full=true}.
 */
package dev.levee.acceptance;
