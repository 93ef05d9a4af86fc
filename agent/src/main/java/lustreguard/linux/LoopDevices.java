package lustreguard.linux;

import static java.util.stream.Collectors.toSet;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** Lists loop devices and detaches them. */
public final class LoopDevices {
  private static final long LOOP_CLR_FD = 0x4C01;
  private static final long LOOP_GET_STATUS64 = 0x4C05;
  private static final int LOOP_INFO64_SIZE = 232;

  private final FanOut<String, Device> queries;

  public LoopDevices(ThreadPools pools) {
    queries = new FanOut<>(pools.clock(), pools.release(), Duration.ofMillis(300));
  }

  public List<LoopDevice> list() {
    Map<String, String> files = new TreeMap<>();
    for (String name : entries("/sys/block", "loop")) {
      sysfs(name + "/loop/backing_file").ifPresent(file -> files.put(name, file));
    }
    // The kernel stats the backing file to answer, which blocks while its server is dead.
    Map<String, Device> backing = queries.ask(files.keySet(), LoopDevices::backingDevice);
    List<LoopDevice> loops = new ArrayList<>();
    files.forEach(
        (name, file) ->
            loops.add(
                new LoopDevice(
                    name,
                    devicesOf(name),
                    Optional.ofNullable(backing.get(name)),
                    file,
                    sysfs(name + "/loop/autoclear").equals(Optional.of("1")))));
    return loops;
  }

  /** One that is still open goes when its last user does. */
  public static void detach(LoopDevice loop) throws IOException {
    try (Fd device = Fd.CWD.open("/dev/" + loop.name())) {
      // While it is open here it cannot be given to another file, so check that it is the same.
      boolean same =
          loop.backingDevice().isPresent()
              ? loop.backingDevice().get().equals(status(device))
              : sysfs(loop.name() + "/loop/backing_file").equals(Optional.of(loop.backingFile()));
      if (same) {
        Libc.check(Libc.ioctl(device.number, LOOP_CLR_FD, null), loop.name());
      }
    } catch (Errno e) {
      if (!e.is(Errno.ENXIO)) {
        throw e;
      }
    }
  }

  private static Device backingDevice(String name) throws Errno {
    try (Fd device = Fd.CWD.open("/dev/" + name)) {
      return status(device);
    }
  }

  private static Device status(Fd device) throws Errno {
    byte[] info = new byte[LOOP_INFO64_SIZE];
    Libc.check(Libc.ioctl(device.number, LOOP_GET_STATUS64, info), "loop status");
    return Device.unpack(Libc.struct(info).getLong(0));
  }

  private static Set<Device> devicesOf(String name) {
    Stream<String> partitions =
        entries("/sys/block/" + name, name).stream().map(partition -> name + "/" + partition);
    return Stream.concat(Stream.of(name), partitions)
        .flatMap(directory -> sysfs(directory + "/dev").stream())
        .map(Device::parse)
        .collect(toSet());
  }

  private static List<String> entries(String directory, String prefix) {
    String[] names = new File(directory).list((unused, name) -> name.startsWith(prefix));
    return names == null ? List.of() : List.of(names);
  }

  private static Optional<String> sysfs(String path) {
    try {
      return Optional.of(Fd.CWD.text("/sys/block/" + path).strip()).filter(text -> !text.isEmpty());
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
