package lustreguard.scheduler;

/**
 * What a scheduler has said to an order. One that it has not answered, or that failed, has none.
 */
public enum Answer {
  /** It will carry it out. */
  ACCEPTED,
  DONE,
  /** To ask again would change nothing. */
  REFUSED
}
