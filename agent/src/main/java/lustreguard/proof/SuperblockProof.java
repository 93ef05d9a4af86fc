package lustreguard.proof;

import lustreguard.record.Outcome;
import lustreguard.time.Moment;

/** For types other than Lustre, the kernel itself reports the end. */
public final class SuperblockProof implements Proof {
  private boolean gone;
  private boolean unmounting;

  @Override
  public void saw(Presence presence, Moment now) {
    gone |= !presence.present();
    unmounting = presence.unmounting();
  }

  @Override
  public boolean isGone() {
    return gone;
  }

  @Override
  public boolean isTearingDown() {
    return unmounting;
  }

  @Override
  public Outcome outcome() {
    return gone ? Outcome.RELEASED : Outcome.HELD;
  }
}
