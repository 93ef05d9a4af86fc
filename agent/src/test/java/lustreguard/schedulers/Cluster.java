package lustreguard.schedulers;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import lustreguard.testing.Await;
import lustreguard.testing.Build;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;

/**
 * A cluster on one host with no network, on Debian's packages of the schedulers. They are unpacked
 * over /usr, /etc and /var inside its namespaces, so nothing is installed on the machine.
 */
final class Cluster implements AutoCloseable {
  private static final Path PACKAGES = Path.of("target/scheduler-packages").toAbsolutePath();
  private static final String DEBIANS = "22.05";
  private static final String SLURM = "munge slurm-client slurmctld slurmd";
  private static final String GRID_ENGINE = "gridengine-client gridengine-exec gridengine-master";
  private static final String MPI = "openmpi-bin python3-mpi4py";
  private static final String DATABASE = "postgresql-15 postgresql-client-15";

  final Node node;
  private final Program azure;

  /**
   * The versions of Slurm to test: two of Debian's, or the unpacked tree that the property names.
   */
  static List<String> slurmVersions() {
    return List.of(System.getProperty("lustreguard.slurm", DEBIANS + ",24.11").split(","));
  }

  /** The variables are for slurm.sh. */
  static Cluster slurm(String version, String variables) throws IOException {
    Path tree =
        switch (version) {
          case DEBIANS -> download("bookworm", "slurm", SLURM);
          case "24.11" -> download("trixie", "slurm", SLURM);
          default -> Path.of(version).toAbsolutePath();
        };
    return new Cluster(
        "slurm",
        "CGROUP=" + System.getProperty("lustreguard.cgroup", "v1") + " " + variables,
        List.of(tree));
  }

  static Cluster slurm() throws IOException {
    return slurm(slurmVersions().get(0), "");
  }

  /** The stand-in, or the installed tree that the property names. */
  static Cluster openPbs() throws IOException {
    String real = System.getProperty("lustreguard.openpbs");
    Cluster cluster =
        new Cluster(
            "openpbs",
            "",
            real == null
                ? List.of()
                : List.of(
                    Path.of(real).toAbsolutePath(), download("bookworm", "database", DATABASE)));
    cluster.await("pbsnodes n1 n2 | grep -c 'state = free'", "2");
    return cluster;
  }

  static Cluster gridEngine(int slots) throws IOException {
    return new Cluster(
        "gridengine", "SLOTS=" + slots, List.of(download("bookworm", "gridengine", GRID_ENGINE)));
  }

  private Cluster(String scheduler, String variables, List<Path> trees) throws IOException {
    Require.command("python3");
    String layers =
        Stream.concat(trees.stream(), Stream.of(download("bookworm", "mpi", MPI)))
            .map(Path::toString)
            .collect(joining(":"));
    node = new Node("--net", "--uts", "--ipc");
    try {
      for (String file : List.of("application.py", "shapes.py", "openpbs.py", "only-v2.c")) {
        node.box.write(file, Fixtures.resource("schedulers/" + file));
      }
      boolean isV2 = variables.matches(".*CGROUP=v2(?!.*CGROUP=).*");
      if (variables.contains("PROCTRACK=cgroup")) {
        mountControlGroups(isV2);
      }
      node.box.sh(
          "LAYERS=" + Sandbox.word(layers) + "\n" + Fixtures.resource("schedulers/overlay.sh"));
      azure = node.box.start("exec " + node.launcher() + " simulate");
      // The shell has a background command ignore these, and systemd does not.
      node.box.write(
          "start", variables + "\n" + Fixtures.resource("schedulers/" + scheduler + ".sh"));
      sh("env --default-signal=INT,QUIT bash $DIR/start");
      azure.says("simulating");
      node.set("endpoint", "http://127.0.0.1:8169")
          .set("grace-preempt", "10s")
          .set("report-dir", node.box.path("reports"));
    } catch (AssertionError | RuntimeException e) {
      close();
      throw e;
    }
  }

  private void mountControlGroups(boolean isV2) {
    String type = isV2 ? "cgroup2" : "cgroup -o freezer";
    Program mount =
        node.box.start("mkdir $DIR/hierarchy; mount -n -t " + type + " none $DIR/hierarchy");
    Require.that(mount.status() == 0, type + " (" + mount.err().strip() + ")");
    if (isV2) {
      Require.command("gcc");
      node.box.sh("cd $DIR; gcc -shared -fPIC -o only-v2.so only-v2.c");
    }
  }

  private static synchronized Path download(String suite, String name, String packages) {
    Sandbox.requireRoot();
    Require.command("apt-get");
    Path home = PACKAGES.resolve(suite + "-" + name);
    if (!Files.exists(home.resolve("root"))) {
      Build.run(
          Fixtures.resource("schedulers/download.sh"),
          Stream.concat(Stream.of(home.toString(), suite), Stream.of(packages.split(" ")))
              .toArray(String[]::new));
    }
    return home.resolve("root");
  }

  /** Writes $DIR/job.sh, which needs nothing from the environment that it is submitted in. */
  void writeJob(String script) {
    node.box.write(
        "job.sh",
        "#!/bin/bash\nexport DIR=%s PATH=/usr/bin:/opt/pbs/bin OMPI_ALLOW_RUN_AS_ROOT{,_CONFIRM}=1\n%s\n"
            .formatted(node.box.path(""), script));
  }

  /** What a job has noted in $DIR/out. */
  String notes(String name) {
    return node.box.read("out/" + name).strip();
  }

  void awaitReady(String... names) {
    for (String name : names) {
      Await.until(
          () -> notes(name).startsWith("ready"),
          () ->
              name
                  + " never began:\n"
                  + sh("(squeue; tail $DIR/out/* $DIR/slurm/*.log) 2>&1 || :"));
    }
  }

  void assertNotes(String name, String afterReady) {
    assertThat(notes(name)).as("%s:%n%s", name, node.journal()).isEqualTo("ready " + afterReady);
  }

  /** The record's entry for the job with that id or array id. */
  JsonNode recorded(String job) {
    JsonNode jobs = Fixtures.json(sh("cat $DIR/reports/*.json")).at("/scheduler/jobs");
    for (JsonNode entry : jobs) {
      if (entry.get("id").asText().equals(job) || entry.get("arrayId").asText().equals(job)) {
        return entry;
      }
    }
    throw new AssertionError("no job " + job + " in " + jobs);
  }

  String sh(String script) {
    return node.box
        .sh("PATH+=:/opt/pbs/bin; export OMPI_ALLOW_RUN_AS_ROOT{,_CONFIRM}=1\n" + script)
        .strip();
  }

  /** Waits until the command prints something that matches. */
  void await(String command, String regex) {
    Await.until(
        () -> sh(command + " || true; sleep 0.2").matches("(?s)" + regex),
        () -> command + " printed " + sh(command + " 2>&1 || true") + "\n" + journal());
  }

  private String journal() {
    return node.agent() == null ? "" : node.journal();
  }

  Program startAgent() {
    return node.launchAgent("").says("is watching");
  }

  /** Returns the agent, once Azure has its acknowledgement and the kernel agrees. */
  Program evict() {
    Program agent = beginEviction("Preempt").says("acknowledged");
    assertThat(node.isReleased()).isTrue();
    return agent;
  }

  Program beginEviction(String type) {
    startAgent();
    return raise(type);
  }

  /** Returns the agent. */
  Program raise(String type) {
    sh(node.launcher() + " simulate --raise " + type + " --notice 5m");
    return node.agent();
  }

  /** What a boot does to the agent: its state and the event are gone, and Lustre is mounted. */
  Program reboot() {
    node.agent().crash();
    azure.crash();
    sh("rm $DIR/state/*.json; umount -n $DIR/lustre");
    node.guard("lustre");
    node.box.start("exec " + node.launcher() + " simulate").says("simulating");
    return startAgent();
  }

  @Override
  public void close() {
    if (node.box.exists("cgroup")) {
      node.box.start(Fixtures.resource("schedulers/cgroup-cleanup.sh")).status();
    }
    node.close();
  }
}
