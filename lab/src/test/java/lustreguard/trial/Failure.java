package lustreguard.trial;

/** A step went wrong, and the message says how. */
final class Failure extends RuntimeException {
  Failure(String message) {
    super(message);
  }
}
