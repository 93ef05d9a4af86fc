package lustreguard.linux;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import lustreguard.text.Text;

/** Carries out one {@link Unmount}, lazily. Nothing here can force one. */
public final class Detachment {
  private static final int MNT_DETACH = 2;

  private final Unmount plan;
  // While these are open the teardown cannot start, so umount2 returns and the seal follows at
  // once.
  private final List<Fd> pins = new ArrayList<>();
  private final List<MountCopy> copies = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();

  public Detachment(Unmount plan) {
    this.plan = plan;
  }

  /** Must be followed by {@link #letGo}, however it ends. A dead server on the way blocks it. */
  public Unmount.Result run() throws IOException {
    try {
      return plan.namespace().visit(this::uncoverAndDetach);
    } catch (Errno e) {
      if (e.meansGone()) {
        return Unmount.Result.NOT_THERE;
      }
      throw e;
    }
  }

  /** If the agent's were the last references, this runs the whole teardown, which may never end. */
  public void letGo() {
    pins.forEach(Fd::close);
    copies.forEach(MountCopy::close);
  }

  private Unmount.Result uncoverAndDetach() throws IOException {
    Deque<MountCopy> setAside = new ArrayDeque<>();
    List<MountCopy> beneath = new ArrayList<>();
    boolean sealed;
    try {
      for (Unmount.Cover cover : plan.covers()) {
        if (!cover.putBack()) {
          beneath.addAll(0, copyBeneath());
        }
        Fd pin = pin(cover.mount());
        Optional<MountCopy> copy =
            cover.putBack() ? copy(pin, cover.mount(), true) : Optional.empty();
        if (cover.putBack()
            && copy.isEmpty()
            && !cover.mount().point().equals(plan.mount().point())) {
          throw new IOException("the mount at " + cover.mount().point() + " hides it");
        }
        detach(pin, true);
        copy.ifPresent(setAside::push);
      }
      beneath.addAll(0, copyBeneath());
      Fd pin = pin(plan.mount());
      Optional<MountCopy> copy = plan.putBack() ? copy(pin, plan.mount(), false) : Optional.empty();
      detach(pin, plan.isolate());
      if (copy.isPresent()) {
        setAside.push(copy.get());
      }
      sealed = plan.seal().isPresent() && seal(plan.seal().get(), beneath);
    } finally {
      for (MountCopy copy : setAside) {
        copy.attach().ifPresent(problems::add);
      }
    }
    return new Unmount.Result(true, sealed, List.copyOf(problems));
  }

  /** Those that a path leads to now. Each of a stack of guarded mounts may have its own. */
  private List<MountCopy> copyBeneath() {
    List<MountCopy> beneath = new ArrayList<>();
    for (Mount mount : plan.beneath()) {
      try (Fd root = Mounts.openRoot(mount)) {
        copy(root, mount, true).ifPresent(beneath::add);
      } catch (IOException e) {
        // It has gone meanwhile, or goes with the unmount and comes back with restore.
      }
    }
    return beneath;
  }

  private Optional<MountCopy> copy(Fd root, Mount mount, boolean withChildren) {
    Optional<MountCopy> copy = MountCopy.of(root, mount.point(), withChildren);
    copy.ifPresent(copies::add);
    return copy;
  }

  private Fd pin(Mount mount) throws IOException {
    if (plan.namespace().isOwn() && mount.point().equals("/")) {
      throw new IOException("it is the root file system");
    }
    Fd pin = Mounts.openRoot(mount);
    // The guarded mount comes last, and its teardown must not wait for a cover's.
    pins.add(0, pin);
    return pin;
  }

  /** Through the descriptor, so that nobody can swap the path in between. */
  private void detach(Fd pin, boolean isolate) throws IOException {
    boolean own = plan.namespace().isOwn();
    if (!own) {
      // The namespace may have no /proc, and this thread's directory is its own while it is there.
      Libc.check(Libc.fchdir(Proc.ROOT.number), "chdir");
    }
    byte[] path = Libc.string((own ? "/proc/" : "") + "self/fd/" + pin.number);

    if (isolate) {
      // If this fails, so does the unmount, which says why.
      Mounts.isolate(path);
    }
    Libc.check(Libc.umount2(path, MNT_DETACH), "umount");
  }

  private boolean seal(String source, List<MountCopy> beneath) {
    try {
      problems.addAll(Mounts.seal(plan.mount().point(), source, beneath));
      return true;
    } catch (Errno e) {
      // A file that was bound over a file needs no seal.
      if (!e.is(Errno.ENOTDIR)) {
        problems.add("cannot seal it: " + Text.reason(e));
      }
      return false;
    }
  }
}
