package dev.levee.cache;

/** Where an answer came from, from the nearest to the least trusted. */
public enum Origin {
  FILTER("levee; hit; detail=filter"),
  LOCAL("levee; hit; detail=local"),
  REDIS("levee; hit; detail=redis"),
  MYSQL("levee; fwd=miss"),
  STALE("levee; fwd=stale; detail=stale");

  private final String cacheStatus;

  Origin(String cacheStatus) {
    this.cacheStatus = cacheStatus;
  }

  /** The value of the RFC 9211 header. */
  public String cacheStatus() {
    return cacheStatus;
  }
}
